# A sample engagement whose council halts the run.
client: Kestrel Freight (sample)
current_phase: scope
phases:
  scope: {status: pending, gate: scope-signoff, title: Approve the scope of the migration, contract: contracts/scope.md}
  migration: {status: pending, artifacts: [assets/migration-report.md]}
blockers: []
meta_council:
  active_halt: null
