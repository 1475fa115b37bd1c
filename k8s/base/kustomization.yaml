# One pod, with SQLite on a volume. See docs/deploy.md.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: tenhertz
labels:
  - pairs:
      app.kubernetes.io/name: tenhertz
resources:
  - namespace.yaml
  - deployment.yaml
  - volume.yaml
  - service.yaml
  - ingress.yaml
