apiVersion: apps/v1
kind: Deployment
metadata:
  name: tenhertz
spec:
  # The autoscaler sets it.
  replicas: null
  # A pod that is stopping does not count towards maxSurge. This is as long as one may take, so that
  # only one drains at a time, and PostgreSQL never has more than two pods over the usual number.
  minReadySeconds: 60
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
          # An unready pod gets no reconnects either, so only 30 s of failures count.
          readinessProbe:
            httpGet:
              path: /ready
          volumeMounts:
            - mountPath: /data
              $patch: delete
      volumes:
        - name: data
          $patch: delete
