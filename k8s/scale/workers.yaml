# They play hosted matches from the queue in PostgreSQL, and serve no one. See docs/hosting.md.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: tenhertz-worker
spec:
  # A stopped worker's match goes back in the queue, so an upgrade needs no spare pod.
  strategy:
    type: RollingUpdate
    rollingUpdate:
      maxSurge: 0
      maxUnavailable: 1
  selector:
    matchLabels:
      app.kubernetes.io/name: tenhertz-worker
  template:
    metadata:
      labels:
        app.kubernetes.io/name: tenhertz-worker
    spec:
      automountServiceAccountToken: false
      terminationGracePeriodSeconds: 30
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        fsGroup: 65532
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: worker
          image: localhost/tenhertz:0.1.0
          args: [worker, --jobs, "1"]
          env:
            - name: TENHERTZ_DATABASE
              valueFrom:
                secretKeyRef:
                  name: tenhertz
                  key: database-url
            - name: TENHERTZ_LOG_FORMAT
              value: json
            # For compiled runtimes.
            - name: XDG_CACHE_HOME
              value: /tmp
          # Throttling makes a match take longer, and changes nothing in its result.
          resources:
            requests:
              cpu: "1"
              memory: 1Gi
            limits:
              cpu: "1"
              memory: 2Gi
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          volumeMounts:
            - name: tmp
              mountPath: /tmp
      volumes:
        - name: tmp
          emptyDir: {}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: tenhertz-worker
spec:
  scaleTargetRef:
    apiVersion: apps/v1
    kind: Deployment
    name: tenhertz-worker
  minReplicas: 1
  # Each takes one connection, and the servers leave 7 of those that PostgreSQL allows by default.
  maxReplicas: 6
  metrics:
    - type: Resource
      resource:
        name: cpu
        # A worker uses its whole core while matches are waiting, and next to none otherwise.
        target:
          type: Utilization
          averageUtilization: 60
