# A sample engagement, with its artifacts listed apart from its phases. Its gate has two stages.
client: Northgate Clinic (sample)
current_phase: privacy
phases:
  privacy:
    status: pending
    gate: privacy-review
    title: Approve how reminders handle patient data
  rollout: pending
artifacts:
  privacy:
    assessment: assets/data-handling.md
    settings: contracts/retention.json
  rollout: assets/rollout.md
