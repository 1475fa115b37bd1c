apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: tenhertz
spec:
  # ReadWriteOnce would let two pods on one node share the SQLite file.
  accessModes: [ReadWriteOncePod]
  resources:
    requests:
      storage: 10Gi
