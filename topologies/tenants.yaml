# A gateway's log, whose rows say which tenant and which conversation they belong to. A row's own
# priority wins over that of its class.
model: llama-3.1-8b
machine: h100-sxm

traffic:
  trace: tenants.csv
  columns: {time: time_s, class: tenant, conversation: chat}
  classes:
    support: {timeout: 20s, slo: {ttft: 2s}}
    reports: {priority: 1, slo: {e2el: 1min}}

engines:
  main: {scheduling_policy: priority}
