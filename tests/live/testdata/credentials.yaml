# Made-up credentials in the places where people put them. Each holds CANARY and a number, or the digits 90817263.
apiVersion: v1
kind: List
items:
  - apiVersion: v1
    kind: ConfigMap
    metadata:
      name: canary-config
      namespace: shop
      annotations:
        example.com/deploy-hook: https://ci.example.com/hooks/CANARY31aaaaaaaaaaaaaaaaaaaa
        example.com/previous-spec: '{"containers": [{"name": "db", "args": ["CANARY32"]}], "signingKey": "CANARY33"}'
        example.com/snippet: |
          proxy_set_header X-Upstream CANARY34;
          proxy_buffering off;
    data:
      motto: CANARY35
      PIN: "90817263"
      pgpass: |
        db:5432:shop:app:CANARY36
        db:5432:ledger:app:CANARY37
      htpasswd: "app:$apr1$CANARY38\nops:$apr1$CANARY39\n"
      tokens.csv: "CANARY40,alice,1\nCANARY41,bob,2\n"
      owners.yaml: "CANARY42: alice\nCANARY43: bob\n"
      app.toml: "# was CANARY44\n[database]\nlogin = \"CANARY45\"\npasscode = 90817263\n"
      app.json: '{"licence": {"CANARY46": ["CANARY47"]}, "headers": [{"name": "Token", "value": 90817263}]}'
      app.yaml: "password: |\n  first: CANARY48\n  90817263\nworkers: 4\n"
      dotenv: "export SMTP=CANARY49\r\nOTP_SECRET=90817263\r\n"
      wrapped: "Q0FOQVJZNTAgaXMgaW4gdGhpcw==\nQ0FOQVJZNTE=\n"
    binaryData:
      truststore: Q0FOQVJZNTIAAQI=
  - apiVersion: v1
    kind: Pod
    metadata: {name: canary-pod, namespace: shop}
    spec:
      automountServiceAccountToken: false
      containers:
        - name: cache
          image: registry.example.com/cache:1.4
          command: [sh, -c, "login CANARY53 &&\n  exec serve"]
          args: [--upstream=CANARY54, --join, CANARY55, -aCANARY56, -Dlicence=CANARY57, -p90817263, -a, "90817263", --requirepass, "90817263", -CANARY58]
          livenessProbe: {exec: {command: [redis-cli, -a, CANARY59, ping]}}
          readinessProbe: {httpGet: {port: 80, path: "/ready?key=CANARY60", httpHeaders: [{name: X-Api-Key, value: CANARY61}]}}
          lifecycle: {preStop: {exec: {command: [deregister, CANARY62]}}}
  - apiVersion: v1
    kind: Event
    metadata: {name: canary-event, namespace: shop}
    involvedObject: {kind: Pod, namespace: shop, name: canary-pod}
    reason: FailedPreStopHook
    message: >-
      Exec lifecycle hook ([deregister CANARY63]) for Container "cache" failed:
      Post "https://hooks.slack.com/services/T1/B1/CANARY64": refused glpat-CANARY65aaaaaaaaaaaa
  - apiVersion: argoproj.io/v1alpha1
    kind: ApplicationSet
    metadata: {name: canary-set, namespace: shop}
    spec:
      generators: [{list: {elements: [{login: CANARY66}]}}]
      template:
        spec:
          sources:
            - helm: {valuesObject: {smtp: {login: CANARY67, password: 90817263}}, parameters: [{name: smtp.login, value: CANARY68}]}
            - kustomize: {patches: [{patch: '[{"op": "add", "path": "/data/x", "value": "CANARY69"}]'}]}
  - apiVersion: helm.cattle.io/v1
    kind: HelmChart
    metadata: {name: canary-chart, namespace: shop}
    spec: {set: {smtp.login: CANARY70}, valuesContent: "login: CANARY71", repo: "https://charts.example.com/?X-Amz-Signature=CANARY72"}
  - apiVersion: apps.open-cluster-management.io/v1
    kind: Subscription
    metadata: {name: canary-subscription, namespace: shop}
    spec:
      packageOverrides: [{packageName: shop, packageOverrides: [{path: spec, value: {smtp: {login: CANARY73}}}]}]
  - apiVersion: work.open-cluster-management.io/v1
    kind: ManifestWork
    metadata: {name: canary-work, namespace: shop}
    spec:
      workload:
        manifests:
          - {apiVersion: v1, kind: ConfigMap, metadata: {name: a}, data: {motto: CANARY74}}
          - {apiVersion: apps.open-cluster-management.io/v1, kind: HelmRelease, metadata: {name: b}, spec: {login: CANARY75}}
          - apiVersion: policy.open-cluster-management.io/v1
            kind: ConfigurationPolicy
            metadata: {name: c}
            spec: {object-templates-raw: "- objectDefinition:\n    data:\n      motto: CANARY76\n"}
          - apiVersion: kubevirt.io/v1
            kind: VirtualMachine
            metadata: {name: d}
            spec:
              volumes:
                - cloudInitNoCloud: {userData: "#cloud-config\nchpasswd:\n  list: |\n    root:CANARY77\n"}
                - cloudInitConfigDrive: {userDataBase64: cm9vdDpDQU5BUlk3OA==}
          - {apiVersion: bootstrap.cluster.x-k8s.io/v1beta1, kind: KubeadmConfig, metadata: {name: e},
             spec: {files: [{path: /etc/join, content: CANARY79}], preKubeadmCommands: [register CANARY80]}}
  - apiVersion: example.com/v1
    kind: Database
    metadata: {name: canary-database, namespace: shop}
    spec:
      cookieSecret: CANARY81
      licenseKey: CANARY82
      tunnel: {psk: CANARY83, key: CANARY84}
      dbpass: CANARY85
      errors_dsn: CANARY86
      credentials: {login: CANARY87, code: 90817263}
      apiKeys: [CANARY88]
      password2: {value: CANARY89}
      passwordHash: CANARY90
      source: "app:CANARY91@tcp(db:3306)/shop"
      mirror: npm_CANARY92aaaaaaaaaaaaaaaaaaaaaaaaaaaa
      login: eyJhdXRocyI6eyJhIjp7ImF1dGgiOiJDQU5BUlk5MyJ9fX0=
      overrides: [{op: replace, path: /spec/login, value: CANARY94}]
      failureMessage: 'Job.batch "load" is invalid: spec.template: Invalid value: core.PodTemplateSpec{Args:[]string{"CANARY95"}}: field is immutable'
