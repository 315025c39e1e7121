schema_version: 1
name: h100-sxm
provenance:
  authored_by: orrery calibrate
  method: fitted
  notes: Fitted on 4 benchmark runs of llama-3.1-8b on vllm at tensor-parallel size 1.
  overrides: [device.memory.derate, device.compute.derate, host.front_end_s_per_request, host.front_end_s_per_token]
device:
  memory:
    derate: 0.6491
  compute:
    derate: 0.4627
host:
  front_end_s_per_request: 0.01089
  front_end_s_per_token: 2.472e-06
