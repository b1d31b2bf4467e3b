# kubectl create secret generic prompthost --from-literal=METRICS_TOKEN="$(openssl rand -hex 32)"
# kubectl apply -f kubernetes.yaml
apiVersion: v1
kind: ConfigMap
metadata:
  name: prompthost
data:
  prompthost.toml: |
    log_format = "json"

    [auth.oauth]
    issuer = "https://login.example.com"
    audience = "https://mcp.example.com/mcp"

    [auth.tokens.metrics]
    token = "${METRICS_TOKEN}"

    [plugins.code-assist]
    source = "builtin:code-assist"
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: prompthost
spec:
  replicas: 2
  strategy:
    rollingUpdate:
      maxUnavailable: 0
  selector:
    matchLabels:
      app: prompthost
  template:
    metadata:
      labels:
        app: prompthost
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      # The 5 s of preStop, the 60 s that calls have to finish, and 5 s to spare.
      terminationGracePeriodSeconds: 70
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        seccompProfile: { type: RuntimeDefault }
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              app: prompthost
      containers:
        - name: prompthost
          image: registry.example.com/prompthost:0.1.0
          ports:
            - name: http
              containerPort: 8080
          envFrom:
            - secretRef:
                name: prompthost
          livenessProbe:
            httpGet: { path: /healthz, port: http }
            timeoutSeconds: 5
          readinessProbe:
            httpGet: { path: /readyz, port: http }
            periodSeconds: 2
          lifecycle:
            # Keeps serving until the Service has stopped sending requests here.
            preStop:
              exec:
                command: [sleep, "5"]
          resources:
            requests: { cpu: 250m, memory: 128Mi }
            # Guests may hold 1 GiB together.
            limits: { memory: 2Gi }
          securityContext:
            readOnlyRootFilesystem: true
            allowPrivilegeEscalation: false
            capabilities: { drop: [ALL] }
          volumeMounts:
            # The whole folder, since a file mounted by subPath never changes.
            - { name: config, mountPath: /etc/prompthost, readOnly: true }
            - { name: state, mountPath: /var/lib/prompthost }
      volumes:
        - name: config
          configMap: { name: prompthost }
        - name: state
          emptyDir: {}
---
# Draining nodes takes one replica at a time.
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: prompthost
spec:
  maxUnavailable: 1
  selector:
    matchLabels:
      app: prompthost
---
# Have your ingress publish the paths that nginx.conf does, which leave out /metrics.
apiVersion: v1
kind: Service
metadata:
  name: prompthost
spec:
  selector:
    app: prompthost
  ports:
    - { name: http, port: 80, targetPort: http }
