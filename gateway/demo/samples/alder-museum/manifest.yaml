# A sample engagement that has run to its end.
client: Alder Museum (sample)
current_phase: catalogue
phases:
  - {id: catalogue, status: pending, gate: catalogue-signoff, title: Approve publishing the catalogue, artifact: assets/catalogue.md}
  - {id: handover, status: pending, artifact: assets/handover.md}
