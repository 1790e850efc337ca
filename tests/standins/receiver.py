"""Anything that takes a POST: a webhook's receiver, or a service behind an Apprise URL.

with Receiver() as receiver:          # url: receiver.url + "/any/path", secret: receiver.secret
    receiver.wait_for(1).event        # the JSON body, once its signature is verified
"""

import base64
from dataclasses import dataclass

import standardwebhooks

from tests.standins.server import Reply, Request, StandIn

SECRET = "whsec_" + base64.b64encode(b"a sample secret of 32 characters").decode()


@dataclass
class Post:
    to: str
    request: Request

    @property
    def id(self):
        return self.request.headers["webhook-id"]

    @property
    def text(self):
        return self.request.body.decode()

    @property
    def event(self):
        return standardwebhooks.Webhook(SECRET).verify(self.request.body, self.request.headers)


class Receiver(StandIn):
    secret = SECRET

    @property
    def settings(self):
        return {"secret": self.secret}

    def handle(self, request):
        self.messages.append(Post(self.url + request.path, request))
        return Reply(200, {})
