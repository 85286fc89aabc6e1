# Three instances of Tarry as static members. A pod that comes back within its session keeps its partitions, so a
# rolling update causes no rebalance. Build the image from deploy/Dockerfile, and create the secret first:
#
#   kubectl create secret generic tarry --from-literal=kafka-password=...
#
# To give a command:
#
#   kubectl exec tarry-0 -- tarry status /etc/tarry/tarry.toml
#
# To reload, wait until the mounted files have changed in the pods, and then run this for each pod:
#
#   kubectl exec tarry-0 -- sh -c 'kill -HUP 1'
apiVersion: v1
kind: ConfigMap
metadata:
  name: tarry
data:
  tarry.toml: |
    [kafka]
    "bootstrap.servers" = "kafka:9093"
    "security.protocol" = "SASL_SSL"
    "sasl.mechanism" = "SCRAM-SHA-512"
    "sasl.username" = "tarry"
    "sasl.password" = "${file:/run/secrets/tarry/kafka-password}"
    "group.instance.id" = "${POD_NAME}"

    [engine]
    metrics = ":9464"
    log_format = "json"

    [[route]]
    from = "order-timeouts"
    to = "orders-expired"
    schedule = "tarry"
    dead_letter = "order-timeouts-dead"
---
apiVersion: v1
kind: Service
metadata:
  name: tarry
spec:
  clusterIP: None
  # A pod that is not ready is the one whose metrics matter most.
  publishNotReadyAddresses: true
  selector: {app: tarry}
  ports:
    - {name: metrics, port: 9464}
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: tarry
spec:
  serviceName: tarry
  replicas: 3
  podManagementPolicy: Parallel
  selector:
    matchLabels: {app: tarry}
  template:
    metadata:
      labels: {app: tarry}
    spec:
      # Longer than Tarry's shutdown_timeout, which is 25 s by default.
      terminationGracePeriodSeconds: 30
      automountServiceAccountToken: false
      containers:
        - name: tarry
          image: tarry
          imagePullPolicy: IfNotPresent
          env:
            - name: POD_NAME
              valueFrom:
                fieldRef: {fieldPath: metadata.name}
          ports:
            - {name: metrics, containerPort: 9464}
          livenessProbe:
            httpGet: {path: /healthz, port: metrics}
          readinessProbe:
            httpGet: {path: /readyz, port: metrics}
            periodSeconds: 2
          # docs/configuration.md says what `max_buffered` and pending schedules add.
          resources:
            requests: {cpu: 100m, memory: 256Mi}
            limits: {memory: 1Gi}
          securityContext:
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
            readOnlyRootFilesystem: true
            runAsNonRoot: true
          volumeMounts:
            - {name: config, mountPath: /etc/tarry, readOnly: true}
            - {name: secrets, mountPath: /run/secrets/tarry, readOnly: true}
      volumes:
        - name: config
          configMap: {name: tarry}
        - name: secrets
          secret: {secretName: tarry}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: tarry
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app: tarry}
