apiVersion: v1
kind: Service
metadata:
  name: tenhertz
spec:
  selector:
    app.kubernetes.io/name: tenhertz
  ports:
    - name: http
      port: 80
      targetPort: http
