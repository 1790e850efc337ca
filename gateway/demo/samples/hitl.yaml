# The demo's settings. Everyone here is a sample, and has no address, so messages go to the console.
max_messages_per_hour: 1000
people:
  alex: {name: Alex Sample, operator: true}
  priya: {name: Priya Sample}
  mateo: {name: Mateo Sample}
policies:
  - match: {tool: refund, args: {amount_eur: {max: 50}}}
    approvers: [alex]
    standing: {for: 30d, calls: 500, total: {amount_eur: 2000}}
  - match: {tool: refund, args: {amount_eur: {max: 5000}}}
    approvers: [alex]
    editable: [amount_eur]
  - match: {gate: meta-council}
    approvers: [alex]
  - match: {gate: privacy-review}
    stages:
      - {name: Delivery lead, approvers: [alex]}
      - {name: Privacy officer, approvers: [priya]}
  - match: {gate: scope-signoff}
    approvers: [priya]
  - match: {engagement: alder-museum}
    approvers: [mateo]
  - approvers: [alex]
