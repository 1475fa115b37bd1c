apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: tenhertz
spec:
  scaleTargetRef:
    apiVersion: apps/v1
    kind: Deployment
    name: tenhertz
  minReplicas: 3
  # Each pod takes up to 9 connections, an upgrade adds two pods, and PostgreSQL allows 100 by default.
  maxReplicas: 8
  metrics:
    - type: Resource
      resource:
        name: cpu
        # Players stay where they are, so a new pod relieves the others only of newcomers.
        target:
          type: Utilization
          averageUtilization: 60
  behavior:
    # Removing a pod cuts its rounds short, so do it seldom.
    scaleDown:
      stabilizationWindowSeconds: 900
      policies:
        - type: Pods
          value: 1
          periodSeconds: 300
