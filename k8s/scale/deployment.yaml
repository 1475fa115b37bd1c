apiVersion: apps/v1
kind: Deployment
metadata:
  name: tenhertz
spec:
  # The autoscaler sets it.
  replicas: null
  strategy:
    type: RollingUpdate
    rollingUpdate:
      maxSurge: 1
      maxUnavailable: 0
  template:
    spec:
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              app.kubernetes.io/name: tenhertz
      containers:
        - name: tenhertz
          env:
            - name: TENHERTZ_DATABASE
              value: null
              valueFrom:
                secretKeyRef:
                  name: tenhertz
                  key: database-url
            - name: TENHERTZ_ADVERTISE
              valueFrom:
                fieldRef:
                  fieldPath: status.podIP
          volumeMounts:
            - mountPath: /data
              $patch: delete
      volumes:
        - name: data
          $patch: delete
