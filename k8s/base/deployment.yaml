apiVersion: apps/v1
kind: Deployment
metadata:
  name: tenhertz
spec:
  # Two servers must never share a SQLite file, so the old pod goes before the new one comes.
  replicas: 1
  strategy:
    type: Recreate
  selector:
    matchLabels:
      app.kubernetes.io/name: tenhertz
  template:
    metadata:
      labels:
        app.kubernetes.io/name: tenhertz
      annotations:
        prometheus.io/scrape: "true"
        prometheus.io/port: "29090"
    spec:
      automountServiceAccountToken: false
      # The pause before SIGTERM, the drain, and 20 s to store results and say goodbye.
      terminationGracePeriodSeconds: 60
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        fsGroup: 65532
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: tenhertz
          # Built from k8s/Containerfile. Name your registry's copy under `images:` in an overlay.
          image: localhost/tenhertz:0.1.0
          args: [serve]
          env:
            - name: TENHERTZ_LISTEN
              value: 0.0.0.0:29080
            # For /metrics and calls between pods. The Service does not lead here.
            - name: TENHERTZ_INTERNAL_LISTEN
              value: 0.0.0.0:29090
            - name: TENHERTZ_DATABASE
              value: /data/tenhertz.db
            - name: TENHERTZ_DRAIN
              value: 30s
            - name: TENHERTZ_LOG_FORMAT
              value: json
            # The Ingress controller. Add one for each HTTP proxy in front of it.
            - name: TENHERTZ_TRUSTED_PROXIES
              value: "1"
            - name: TENHERTZ_ADMIN_TOKEN
              valueFrom:
                secretKeyRef:
                  name: tenhertz
                  key: admin-token
          ports:
            - name: http
              containerPort: 29080
            - name: internal
              containerPort: 29090
          # Allows five minutes for a migration.
          startupProbe:
            httpGet:
              path: /RogueCloudServerHealth
              port: http
            periodSeconds: 2
            failureThreshold: 150
          livenessProbe:
            httpGet:
              path: /RogueCloudServerHealth
              port: http
            periodSeconds: 10
            timeoutSeconds: 5
          # Not /ready: there is no other pod to send anyone to, and an unready one gets no reconnects.
          readinessProbe:
            httpGet:
              path: /RogueCloudServerHealth
              port: http
            periodSeconds: 5
            timeoutSeconds: 3
            failureThreshold: 6
          # Lets the Ingress stop sending newcomers before the server starts to refuse them.
          lifecycle:
            preStop:
              sleep:
                seconds: 5
          # No CPU limit: throttling works in periods of 100 ms, and so costs whole ticks.
          resources:
            requests:
              cpu: "1"
              memory: 512Mi
            limits:
              memory: 1Gi
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          volumeMounts:
            - name: data
              mountPath: /data
            # For backups and exports on their way out.
            - name: tmp
              mountPath: /tmp
      volumes:
        - name: data
          persistentVolumeClaim:
            claimName: tenhertz
        - name: tmp
          emptyDir: {}
