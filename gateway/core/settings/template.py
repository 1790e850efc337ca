"""The settings that a project starts with. A line that starts with `# ` is an example, and one with `## ` explains."""

from __future__ import annotations

from collections.abc import Sequence
from string import Template

from gateway.yamldoc.emitter import flow

# `@` marks what is filled in, since `$` belongs to the settings themselves.
_TEXT = """\
## Settings for hitl-gateway. This is the only place that says who may approve: keep agents from editing it.
## A running gateway reloads it when it is saved. Paths start from this file; ${NAME} reads the environment.
## To use an example, remove the `# ` before its lines. The people and addresses in them are samples.
version: 1

engagements: @engagements
## The signing key, links and the delivery ledger. Keep it private, and back it up with `hitl backup`.
state_dir: @state_dir

listen: 127.0.0.1:8765
## Where links start. A phone cannot reach the listen address, so name your tunnel or proxy.
# public_url: https://gates.example.com/approvals

## Records signed by these keys count, also in a fresh clone or after the state folder is lost.
trusted_keys:
@keys

## Operators run the board, and approve whatever no policy matches. Addresses are tried in order.
people:
  @login:
    name: @name
    operator: true
#   sample-dana:
#     name: Dana Reyes
#     sms: "+12025550142"
#     email: dana@@example.com
#     slack: U012AB3CD
#     telegram: 123456789
#     timezone: America/New_York
#     quiet_hours: 21:00-08:00
#     away_until: 2030-01-07            ## the first day back
#     delegate: sample-lee              ## asked instead until then
#     engagements: ["*"]                ## all that she may see or be asked about
#     passkeys: []                      ## written by `hitl passkey pin`
#   sample-lee: {name: Lee Tanaka, imessage: lee@@example.com}
#   sample-kim: {name: Kim Novak, apprise: "ntfys://ntfy.example.com/kim"}

## Your firm, on pages, in messages and in the report.
# brand: {name: Sample Advisory, color: "#0b5cad", contact: help@@example.com}

# groups:
#   leads: [sample-dana, sample-lee]

## The first match wins. Durations are written as 30s, 15m, 4h or 2d.
# policies:
#   - match: {engagement: "acme*", gate: go-live}
#     stages:                           ## in order; one person counts once
#       - {name: Lead, approvers: [leads], quorum: 1}
#       - {name: Client, approvers: [sample-kim]}
#     decide_via: [web]                 ## no approval by a bare reply
#     require: passkey                  ## each approver's own device signs
#     max_age: 7d                       ## how long an approval counts
#   - approvers: [leads]
#     quorum: 1                         ## a number, or all
#     allow_self_approval: false        ## whoever is named in `requested_by` has no say
#     remind_after: 4h
#     escalate: {after: 1d, to: [sample-kim]}
#     expire_after: 7d
#     block_flags: [notes, comments]    ## in the place of what is kept from clients by default
#     notify: [sample-kim]              ## who hears each outcome
#     receipts: false
#     show_context: false               ## whether reviewers see blockers, scores and later phases
#     brand: {name: Sample Labs}

## Until an operator has an address, requests appear where `hitl serve` runs. Try yours with `hitl doctor`.
# channels:
#   sms: {account_sid: "${TWILIO_ACCOUNT_SID}", auth_token: "${TWILIO_AUTH_TOKEN}", from: "+12025550100"}
#   email: {url: "smtp://smtp.example.com:587", from: approvals@@example.com, password: "${SMTP_PASSWORD}"}
#   slack: {bot_token: "${SLACK_BOT_TOKEN}", app_token: "${SLACK_APP_TOKEN}"}
#   telegram: {bot_token: "${TELEGRAM_BOT_TOKEN}"}

## Signed calls to your own systems.
# webhooks:
#   - url: https://orchestrator.example.com/hitl
#     secret: "${HITL_WEBHOOK_SECRET}"
#     events: [opened, decided, ended, question, reply, retracted]

## These are the defaults.
# max_messages_per_hour: 20             ## per person; beyond it, one digest
# receipts: true                        ## a short message after each answer on the review page
# link_lifetime: 30d                    ## how long a link outlives its round
# run_halt_wait: 30s                    ## how long a top-level halt stands before it opens a round
# scan_interval: 2s                     ## how often to look for changes that raised no file event
# file_events: true

## For another tool's state files: their name, where they keep each fact, and their status words.
# layout:
#   file: "state*.yaml"
#   phases: workflow.steps
#   phase_keys: {status: state}
#   words: {waiting: [on_hold], complete: [shipped]}
"""


class _Template(Template):
    delimiter = "@"


def settings_text(*, login: str, name: str, engagements: str, state_dir: str, keys: Sequence[str]) -> str:
    listed = "\n".join(f"  - {flow(key)}" for key in keys)
    return _Template(_TEXT).substitute(
        login=flow(login), name=flow(name), engagements=flow(engagements), state_dir=flow(state_dir), keys=listed
    )
