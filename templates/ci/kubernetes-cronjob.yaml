# Runs kickoffd in a cluster. Fill in the empty values, then:
#   kubectl create secret generic kickoffd --from-env-file=secrets.env
#   kubectl apply -f kubernetes-cronjob.yaml
#
# secrets.env holds GIT_USERNAME, GIT_TOKEN (which may push) and the variables that your providers and webhooks name.
# daemon.config.yaml needs "git: { remote: origin }" and a list of approval.approvers, as a pod has no key of its own.
apiVersion: batch/v1
kind: CronJob
metadata:
  name: kickoffd
spec:
  # Pushes, and schedules in daemon.config.yaml, are acted on at the next of these times.
  schedule: "*/10 * * * *"
  concurrencyPolicy: Forbid
  jobTemplate:
    spec:
      backoffLimit: 0
      activeDeadlineSeconds: 7200
      template:
        spec:
          restartPolicy: Never
          automountServiceAccountToken: false
          terminationGracePeriodSeconds: 60
          securityContext:
            runAsNonRoot: true
            runAsUser: 1000
            fsGroup: 1000
            seccompProfile: { type: RuntimeDefault }
          volumes:
            - name: scratch
              emptyDir: {}
          containers:
            - name: kickoffd
              # It has git and ssh-keygen, which the slim images lack.
              image: node:22-bookworm
              securityContext:
                allowPrivilegeEscalation: false
                readOnlyRootFilesystem: true
                capabilities: { drop: [ALL] }
              resources:
                requests: { cpu: 250m, memory: 512Mi }
                limits: { memory: 2Gi }
              volumeMounts:
                - { name: scratch, mountPath: /tmp }
              envFrom:
                - secretRef: { name: kickoffd }
              env:
                # kickoffd's git URL with a commit (git+https://HOST/OWNER/REPO.git#COMMIT), or a tarball's URL.
                - { name: KICKOFFD_PACKAGE, value: "" }
                # The https URL of the repository to work in.
                - { name: REPOSITORY, value: "" }
                # What "kickoff trust --digest" prints.
                - { name: KICKOFF_TRUST, value: "" }
                - { name: BRANCH, value: main }
                - { name: HOME, value: /tmp/home }
              command: [sh, -euc]
              args:
                - |
                  mkdir -p "$HOME/kickoffd"
                  cd "$HOME/kickoffd"
                  git config --global user.name kickoffd
                  git config --global user.email kickoffd@localhost
                  git config --global "credential.${REPOSITORY:?Set it in the CronJob.}.helper" \
                    '!f() { echo "username=$GIT_USERNAME"; echo "password=$GIT_TOKEN"; }; f'
                  echo '{}' > package.json
                  npm install --no-audit --no-fund -- "${KICKOFFD_PACKAGE:?Set it in the CronJob.}"
                  PATH="$PWD/node_modules/.bin:$PATH"
                  git clone --depth 1 --branch "$BRANCH" -- "$REPOSITORY" "$HOME/repository"
                  cd "$HOME/repository"
                  if [ "$(kickoff trust --digest)" != "$KICKOFF_TRUST" ]; then
                    echo 'The configuration is not trusted. Review it with "kickoff trust", then update KICKOFF_TRUST.' >&2
                    exit 1
                  fi
                  exec kickoff run --once
