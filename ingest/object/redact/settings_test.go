package redact

import (
	"encoding/json"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fleetline/fleetline/ingest/object/diff"
	"github.com/fleetline/fleetline/ingest/object/tree"
	"github.com/fleetline/fleetline/ingest/object/tree/treetest"
	"github.com/fleetline/fleetline/schema/record"
)

// assertRedacts takes HASH for any hash.
func assertRedacts(t *testing.T, r *Redactor, object, want string) {
	t.Helper()
	parsed := treetest.Parse(t, object)
	r.Object(parsed)
	once := treetest.JSON(t, parsed)
	assert.Equal(t, treetest.JSON(t, treetest.Parse(t, want)), record.Redacted.ReplaceAllString(once, "HASH"))
	r.Object(parsed)
	assert.Equal(t, once, treetest.JSON(t, parsed), "redacted twice")
}

func configMap(value string) string {
	quoted, _ := json.Marshal(value)
	return `{kind: ConfigMap, data: {setting: ` + string(quoted) + `}}`
}

func TestPlainlyHarmlessValuesStay(t *testing.T) {
	for _, value := range strings.Fields("true False off 0 -3 0.25 8080 10737418240 500m 2Gi 64MB 80% 30s 1h30m 250ms debug WARN {} " +
		"2026-03-01T09:30:00Z 1772357400000") {
		assertRedacts(t, New(testKey, "east"), configMap(value), configMap(value))
	}
	for _, value := range strings.Fields("blue 4111111111111111 1234abcd 12e45 db.example.com /etc/app user:pass a=b") {
		assertRedacts(t, New(testKey, "east"), configMap(value), configMap("HASH"))
	}
}

func TestAFileKeepsItsKeysAndLayout(t *testing.T) {
	for file, want := range map[string]string{
		"login: app":                    "login: HASH",
		"synced 2026-03-01T09:30:00Z\n": "HASH 2026-03-01T09:30:00Z\n",
		"db:\n  host: pg\n  port: 5432\n  pass: 5432\n  s3:\n  - name: a\n  - b\n": "db:\n  host: HASH\n" +
			"  port: 5432\n  pass: HASH\n  s3:\n  - name: HASH\n  - HASH\n",
		"secret: |\n  first: a\n  42\nlevel: 'info'\n": "secret: |\n  HASH\n  HASH\nlevel: 'info'\n",
		"env:\n  PORT: 80\nvars:\n- name: DB_PASS\n  value: 80\n": "env:\n  PORT: HASH\n" +
			"vars:\n- name: HASH\n  value: HASH\n",
		"# note\r\n[db]\r\nsize = 2Gi\r\nexport URL=x\r\n": "HASH\r\n[db]\r\nsize = 2Gi\r\nexport URL=HASH\r\n",
		"k9x2: a\nabcdef==\n123456\n":                      "HASH\nHASH\nHASH\n",
		"{\n  \"a\": [1, \"x\", {\"b\": true}],\n  \"pin\": 1, \"k9x2\": null\n}\n": "{\n  \"a\": [1, \"HASH\", {\"b\": true}],\n" +
			"  \"pin\": \"HASH\", \"HASH\": null\n}\n",
		strings.Repeat("a\n", 10000): "HASH",
	} {
		assertRedacts(t, New(testKey, "east"), configMap(file), configMap(want))
	}
}

func TestFreeFormFieldsKeepTheirStructure(t *testing.T) {
	for object, want := range map[string]string{
		`args: [serve, --v=2, --mode=fast, --port, "80", --token, "80", --debug, -v, "4", -pabc, -ec, -enable-leader, -log.level=info, ` +
			`--, a.b=c]`: `args: [HASH, --v=2, --mode=HASH, --port, "80", --token, HASH, --debug, -v, ` +
			`"4", -pHASH, -ec, -enable-leader, -log.level=info, --, a.b=HASH]`,
		`args: [--password, -abc, -token, "80", -p, "8080"]`: `args: [--password, ` +
			`HASH, -token, HASH, -p, "8080"]`,
		`helm: {releaseName: shop, parameters: [{name: a.b, value: c}, {name: e, value: "2"}]}`: `helm: {releaseName: ` +
			`shop, parameters: [{name: a.b, value: HASH}, {name: e, value: "2"}]}`,
		`helm: {values: {replicas: 2, name: a, extraArgs: [--a=b], auth: {enabled: true, pin: 1}}}`: `helm: {values: ` +
			`{replicas: 2, name: HASH, extraArgs: [--a=HASH], auth: {enabled: true, pin: HASH}}}`,
		`{kind: HelmRelease, spec: {serviceAccountName: a, values: {b: c}}}`: `{kind: HelmRelease, ` +
			`spec: {serviceAccountName: a, values: {b: HASH}}}`,
		`files: [{path: /etc/a, mode: 420, contents: {source: "data:,a"}}]`: `files: [{path: ` +
			`/etc/a, mode: 420, contents: {source: HASH}}]`,
		`credentials: {source: Secret, secretRef: {name: a, key: b}, timeout: 5s}`: `credentials: ` +
			`{source: HASH, secretRef: {name: a, key: b}, timeout: 5s}`,
		`openAPIV3Schema: {properties: {password: {default: a}, mode: {default: b}}}`: `openAPIV3Schema: ` +
			`{properties: {password: {default: HASH}, mode: {default: b}}}`,
		`message: 'spec.template: Invalid value: core.Pod{Args:[]string{"a"}}: ` +
			`field is immutable'`: `message: 'spec.template: Invalid value: HASH: field is immutable'`,
		`message: 'Post "https://hooks.slack.com/services/T/B/c": EOF'`: `message: 'Post "https://hooks.slack.com/HASH": EOF'`,
	} {
		assertRedacts(t, New(testKey, "east"), object, want)
	}
}

func TestReferencesAndConditionsStay(t *testing.T) {
	const object = `
metadata:
  annotations: {network-status: "[{\n  \"name\": \"ovn\"\n}]", example.com/inject-secret: "true", kubernetes.io/description: "a\nb"}
spec:
  image: registry.example.com/auth/token-service:v1.2@sha256:0a1b2c3d
  topologyKey: kubernetes.io/hostname
  matchLabelKeys: [pod-template-hash]
  nodeSelector: {example.com/key: a1}
  taints: [{key: example.com/api-key, value: a1, effect: NoSchedule}]
  matchExpressions: [{key: zone1, operator: Exists}]
  existingSecret: db1
  existingSecretPasswordKey: pw1
  tlsSecret: web1
  imagePullSecrets: [pull1]
  secrets: [{name: builder-token-x7k2p}]
  userData: {name: host-1, namespace: metal}
  basicAuth: {password: {name: scrape, key: password}}
  maxTokens: 4096
  hard: {secrets: "10"}
  publicKey: AAAAB3
  repoURL: https://git.example.com/shop.git?ref=main
status:
  statuses: {edge-auth: {packages: {git-Secret-db-secret: {phase: Subscribed}}}}
  conditions:
  - message: "failed calling webhook: Post \"https://cert-manager-webhook.cert-manager.svc:443/` +
		`validatingwebhookconfiguration?timeout=10s\"` +
		`\nsecret \"db\" not found, key=zone"
  - message: 'spec.selector: Invalid value: v1.LabelSelector{MatchLabels:map[string]string{"app":"web"}}: field is immutable'
  - message: 'metadata.name: Invalid value: "A": pypi-mirror and sk-learn-0123456789-abcdefghij failed to pass'`
	assertRedacts(t, New(testKey, "east"), object, object)
}

func TestADiffStillSaysWhatChanged(t *testing.T) {
	for _, c := range []struct {
		before, after string
		class         record.Class
	}{
		{"blue", "green", record.ClassSpec},
		{`{"a": "x", "b": "y"}`, `{"b": "y", "a": "x"}`, record.ClassSpec},
		{"checked at 2026-03-01T09:30:00Z by a", "checked at 2026-03-01T09:30:02Z by a", record.ClassTimestamps},
		{
			`{"holder": "a", "renewed": "2026-03-01T09:30:00Z"}`, `{"holder": "a", "renewed": "2026-03-01T09:30:02Z"}`,
			record.ClassTimestamps,
		},
	} {
		result := diff.Compare(redacted(t, configMap(c.before)), redacted(t, configMap(c.after)))
		assert.Equal(t, []any{[]string{"data.setting"}, c.class}, []any{result.Paths, result.Class}, c.before)
	}
}

func TestOptedInValuesStayUnlessAPatternFindsThem(t *testing.T) {
	const (
		shop  = `{apiVersion: v1, kind: ConfigMap, metadata: {namespace: shop}, `
		other = `{apiVersion: v1, kind: ConfigMap, metadata: {namespace: bank}, `
		app   = `{apiVersion: argoproj.io/v1, kind: Application, metadata: {namespace: shop}, `
	)
	for _, c := range [][3]string{
		{"configmaps/shop/LOG_*", shop + `data: {LOG_TO: a, MODE: b}}`, shop + `data: {LOG_TO: a, MODE: HASH}}`},
		{"configmaps/shop/*", other + `data: {a: b}}`, other + `data: {a: HASH}}`},
		{"pods/*/*", shop + `data: {a: b}}`, shop + `data: {a: HASH}}`},
		{"ConfigMap/*/*", shop + `data: {DB_PASS: a, url: "https://a:b@c", conf: "requirepass a\nb c"}}`,
			shop + `data: {DB_PASS: HASH, url: "https://HASH@c", conf: "requirepass HASH\nb c"}}`},
		{
			"cm/shop/app.yaml.db.host", shop + `data: {app.yaml: "db:\n  host: a\n  user: b"}}`,
			shop + `data: {app.yaml: "db:\n  host: a\n  user: HASH"}}`,
		},
		{"cm/shop/a", `{kind: ManifestWork, metadata: {namespace: edge}, manifests: [` + shop + `data: {a: b}}]}`,
			`{kind: ManifestWork, metadata: {namespace: edge}, manifests: [` + shop + `data: {a: b}}]}`},
		{"applications.argoproj.io/shop/image", app + `helm: {values: "image:\n  tag: a\nb: c", parameters: [{name: image, value: a}]}}`,
			app + `helm: {values: "image:\n  tag: a\nb: HASH", parameters: [{name: image, value: a}]}}`},
		{"*/shop/--mode,*/shop/command", app + `args: [--mode=a, --mode, a, b], command: [sh, --token, a]}`,
			app + `args: [--mode=a, --mode, a, HASH], command: [sh, --token, HASH]}`},
		{"*/*/*", app + `helm: {values: {env: {A: b}, c: {kind: Secret, data: {d: e}}}}, env: [A=b]}`,
			app + `helm: {values: {env: {A: HASH}, c: {kind: Secret, data: {d: HASH}}}}, env: [A=HASH]}`},
	} {
		var keep KeepList
		require.NoError(t, keep.Set(c[0]))
		assertRedacts(t, New(testKey, "east", keep...), c[1], c[2])
		assert.NotEqual(t, New(testKey, "east").Fingerprint(), New(testKey, "east", keep...).Fingerprint())
	}
	for rule, want := range map[string]string{
		"cm/shop": "KIND/NAMESPACE/KEY", "cm//a": "KIND/NAMESPACE/KEY", "secrets/shop/a": "never recorded",
	} {
		assert.ErrorContains(t, new(KeepList).Set(rule), want)
	}
}

func TestNoTextInAFreeFormFieldGivesACredentialAway(t *testing.T) {
	const credential = "x7Qk29Zp"
	pieces := append(strings.Split("\n|\r\n|  |- |: |=|:|\"|'|{|}|[|]|,|#|host|value|password|true|80|2026-03-01T09:30:00Z|>|é|\\", "|"),
		credential)
	random, r := rand.New(rand.NewPCG(1, 2)), New(testKey, "east")
	for range 5000 {
		var text string
		for range 1 + random.IntN(12) {
			text += pieces[random.IntN(len(pieces))]
		}
		object := tree.Map{"kind": "ConfigMap", "data": tree.Map{"a": text}, "args": []any{text}, "helm": tree.Map{"values": text}}
		r.Object(object)
		require.NotContains(t, treetest.JSON(t, object), credential, "%q", text)
	}
}

func TestEveryListedFieldHasAKnownTreatment(t *testing.T) {
	require.NotEmpty(t, fieldRules)
	for _, rules := range fieldRules {
		for _, rule := range rules {
			assert.Contains(t, []treatment{asSettings, asFile, asCommand, asEnvironment, asCopy, asLabels, asSchema}, rule.treatment)
		}
	}
	assert.LessOrEqual(t, len(textRules), 64, "each has a bit in a hint")
}
