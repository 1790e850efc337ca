# A sample engagement, with its phases as a list and a gate that asks for values.
client: Juniper Foods (sample)
current_phase: pricing
phases:
- id: pricing
  name: Supplier pricing
  status: pending
  hitl_gate: supplier-choice
  title: Choose the packaging supplier
  validation_score: 0.91
  artifacts: [assets/recommendation.md, assets/quotes.csv]
  fields:
  - {id: supplier, type: choice, options: [Greenfold, Cartona, PakNord], default: Greenfold, required: true}
  - {id: budget, type: number, label: Yearly budget in euros, min: 1000, default: 90000, required: true}
  - {id: trial_first, type: yes_no, label: Order a trial batch first, default: yes}
- id: order
  name: Purchase order
  status: pending
  contract: contracts/purchase-order.yaml
hitl_approvals: []
