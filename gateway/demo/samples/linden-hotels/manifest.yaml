# A sample engagement that sends a Word contract and an Excel model.
client: Linden Hotels (sample)
current_phase: engagement
phases:
  engagement:
    status: pending
    gate: contract-signoff
    title: Approve the contract for the energy audit
    artifacts: [contracts/services-agreement.docx, assets/fee-model.xlsx]
hitl_approvals: {}
