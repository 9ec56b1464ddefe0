# Each server's --metrics address. These are the Compose file's; Prometheus notices a change by itself.
- targets: [authority:7779]
  labels: {role: authority}
- targets: [edge1:7779, edge2:7779]
  labels: {role: edge}
- targets: [recorder:7779]
  labels: {role: recorder}
