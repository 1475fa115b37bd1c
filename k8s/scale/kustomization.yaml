# Several pods on PostgreSQL, whose URL is in the Secret. See docs/deploy.md.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: tenhertz
labels:
  - pairs:
      app.kubernetes.io/name: tenhertz
resources:
  - ../base
  - autoscaler.yaml
  - budget.yaml
  - workers.yaml
patches:
  - path: deployment.yaml
  - patch: |
      $patch: delete
      apiVersion: v1
      kind: PersistentVolumeClaim
      metadata:
        name: tenhertz
