# A sample engagement, with its phases as a map.
client: Harbor Books (sample)
current_phase: discovery
phases:
  discovery:
    status: pending
    artifacts: [assets/findings.md]
  design:
    status: pending
    gate: design-signoff
    title: Approve the plan for the new online shop
    validation_score: 0.94
    artifacts: [assets/plan.md, assets/timeline.png, contracts/design.yaml]
  build:
    status: pending
    artifacts: [assets/test-results.json]
  launch:
    status: pending
    gate: go-live
    title: Approve the start of the pilot
    artifacts: [assets/launch-checklist.md]
hitl_approvals: {}
