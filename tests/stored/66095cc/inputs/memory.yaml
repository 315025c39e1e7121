schema_version: 1
name: h100-sxm
provenance: {method: assumed, overrides: [device.memory.capacity_bytes]}
device: {memory: {capacity_bytes: 60000000000}}
