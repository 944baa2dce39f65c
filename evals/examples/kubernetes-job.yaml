# Scores a model on four pods. Each prints its report as one line of its log:
#
#   kubectl create secret generic hubble-keys --from-env-file=keys.env
#   kubectl apply -f kubernetes-job.yaml
#   kubectl wait --for=condition=complete --timeout=2h job/hubble-eval
#   for pod in $(kubectl get pods -o name -l job-name=hubble-eval --field-selector=status.phase=Succeeded); do
#     kubectl logs "$pod" | grep '^{' > "shard-${pod##*/}.json"
#   done
#   hubble eval --merge --write shard-*.json
apiVersion: batch/v1
kind: Job
metadata:
  name: hubble-eval
spec:
  completionMode: Indexed
  completions: 4
  parallelism: 4
  backoffLimitPerIndex: 1
  template:
    spec:
      restartPolicy: Never
      automountServiceAccountToken: false
      hostUsers: false
      containers:
        - name: eval
          # Your build of the Dockerfile. Add Deno, Node, Python, Go, Rust and make to it, or their tasks are skipped.
          image: hubble
          command:
            - sh
            - -c
            # Indexes start at 0. A failed task is part of the score; only a shard with no report is tried again.
            - |
                report=$(hubble eval --model="$MODEL" --shard "$((JOB_COMPLETION_INDEX + 1))/$SHARDS" --json)
                test -n "$report" && printf '%s\n' "$report"
          env:
            - { name: MODEL, value: "PROVIDER:NAME" }
            # The same as `completions`.
            - { name: SHARDS, value: "4" }
          envFrom:
            - secretRef: { name: hubble-keys }
          resources:
            requests: { cpu: "1", memory: 1Gi }
          # What bubblewrap needs in order to start in a container.
          securityContext:
            procMount: Unmasked
            seccompProfile: { type: Unconfined }
            appArmorProfile: { type: Unconfined }
