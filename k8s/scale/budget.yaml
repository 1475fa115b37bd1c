apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: tenhertz
spec:
  maxUnavailable: 1
  selector:
    matchLabels:
      app.kubernetes.io/name: tenhertz
