apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: tenhertz
spec:
  accessModes: [ReadWriteOnce]
  resources:
    requests:
      storage: 10Gi
