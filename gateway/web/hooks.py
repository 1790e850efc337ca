"""What providers call, and the proof that `hitl doctor` asks for."""

from __future__ import annotations

from fastapi import APIRouter, Request, Response
from fastapi.responses import JSONResponse, PlainTextResponse
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException

from gateway.logs import log_event
from gateway.services.monitoring import address_proof
from gateway.web.site import Site
from notifiers.base import BadSignature

_NO_STORE = {"Cache-Control": "no-store"}


def routes(site: Site) -> APIRouter:
    router = APIRouter()
    warned_in = -1

    def refuse(cause: str) -> Response:
        nonlocal warned_in
        # Anyone can call this, so it is logged once a minute.
        if (minute := int(site.gateway.now().timestamp() // 60)) != warned_in:
            warned_in = minute
            log_event("hook refused", warning=True, cause=cause)
        return PlainTextResponse("The signature does not match.", 403)

    @router.post("/hooks/twilio/{name}")
    async def twilio(name: str, request: Request) -> Response:
        if name not in ("inbound", "status"):
            raise HTTPException(404)
        async with request.form(max_files=0) as form:
            fields = {key: str(value) for key, value in form.items()}
        try:
            answer = await run_in_threadpool(site.delivery_service.hook, "sms", name, fields, request.headers)
        except BadSignature as error:
            return refuse(str(error))
        if answer is None:
            return refuse("There is no `sms` under `channels` to check it with.")
        return Response(answer[1], media_type=answer[0], headers=_NO_STORE)

    @router.get(address_proof.PATH)
    def proof(nonce: str = "") -> Response:
        if not address_proof.NONCE.fullmatch(nonce):
            return JSONResponse({"error": "The nonce must be 32 hexadecimal digits."}, 422)
        return JSONResponse({"proof": address_proof.prove(site.gateway.settings.state_dir, nonce)}, headers=_NO_STORE)

    return router
