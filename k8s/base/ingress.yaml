apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: tenhertz
  # A WebSocket lasts as long as its bot, which may be paused in a debugger. These are the settings
  # of the two nginx controllers; give any other an idle timeout above the server's 20 s pings.
  # A bot that is handed in may have 16 MiB, and nginx allows 1 MiB unless told otherwise.
  annotations:
    nginx.ingress.kubernetes.io/proxy-read-timeout: "3600"
    nginx.ingress.kubernetes.io/proxy-send-timeout: "3600"
    nginx.ingress.kubernetes.io/proxy-body-size: 17m
    nginx.org/client-max-body-size: 17m
    nginx.org/websocket-services: tenhertz
    nginx.org/proxy-read-timeout: 3600s
    nginx.org/proxy-send-timeout: 3600s
spec:
  # One of those that `kubectl get ingressclass` lists.
  ingressClassName: traefik
  rules:
    - host: tenhertz.example.org
      http:
        paths:
          - path: /
            pathType: Prefix
            backend: {service: {name: tenhertz, port: {name: http}}}
