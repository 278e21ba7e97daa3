package redact

import (
	"encoding/base64"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/fleetline/fleetline/ingest/object/tree"
	"github.com/fleetline/fleetline/ingest/object/tree/treetest"
)

// planted stands where a case writes PLAIN, and in base64 where it writes BASE64. It is digits so that it can be a number too.
const planted = "731954028466"

var testKey = []byte("0123456789abcdef")

func encoded(text string) string { return base64.StdEncoding.EncodeToString([]byte(text)) }

func redacted(t *testing.T, object string) tree.Map {
	parsed := treetest.Parse(t, object)
	New(testKey, "east").Object(parsed)
	return parsed
}

func plant(object, value string) string {
	return strings.NewReplacer("PLAIN", value, "BASE64", encoded(value)).Replace(object)
}

func TestSecretsAreHashed(t *testing.T) {
	for _, c := range []struct{ name, object, stays string }{
		{"Secret data", `{kind: Secret, type: Opaque, data: {anything: BASE64}}`, `"anything":"redacted:`},
		{"Secret stringData", `{kind: Secret, stringData: {anything: "PLAIN"}}`, `"anything":"redacted:`},
		{"Secret data that is no map", `{kind: Secret, data: "PLAIN"}`, `"data":"redacted:`},
		{
			"last-applied", `metadata: {annotations: {kubectl.kubernetes.io/last-applied-configuration: '{"x":"BASE64"}', team: shop}}`,
			`"team":"shop"`,
		},
		{
			"a Secret's value in any annotation",
			`{kind: Secret, data: {a: BASE64}, metadata: {annotations: {note: was PLAIN, copy: BASE64, team: shop}}}`, `"team":"shop"`,
		},
		{
			"a Secret in a ManifestWork", `{kind: ManifestWork, spec: {workload: {manifests: [{kind: ` +
				`Secret, metadata: {name: pull}, data: {a: BASE64}}]}}}`, `"name":"pull"`,
		},
		{
			"a Secret fed back to the hub", `status: {manifests: [{resourceMeta: {kind: Secret}, ` +
				`statusFeedback: {values: [{name: ca, fieldValue: {string: BASE64}}]}}]}`, `"name":"ca"`,
		},
		{"a Secret as YAML text", `data: {manifest: "kind: Secret\ndata:\n  a: BASE64\n"}`, `"manifest"`},
		{"a Secret as JSON text", `data: {manifest: '{"data":{"a":"BASE64"},"kind":"Secret"}'}`, `"manifest"`},

		{"an env value", `spec: {containers: [{env: [{name: MODE, value: "PLAIN"}]}]}`, `"name":"MODE"`},
		{"env as NAME=value", `env: [MODE=PLAIN]`, `MODE=redacted:`},
		{"env as a map", `extraEnv: {MODE: "PLAIN"}`, `"MODE"`},
		{"env as a map of numbers", `env: {MODE: PLAIN}`, `"MODE"`},
		{"env as a map of values", `env: {MODE: {value: "PLAIN"}}`, `"MODE"`},
		{"env in text", `data: {pod: "env:\n- name: MODE\n  value: PLAIN\n"}`, `"pod"`},

		{"a ConfigMap with the keys key and value", `{kind: ConfigMap, data: {key: xPLAIN, name: xPLAIN, value: a}}`, `"key"`},
		{"a key beside data in Helm values", `helm: {values: {licences: [{key: xPLAIN, data: a}]}}`, `"key"`},
		{
			"a key beside a name or a path",
			`spec: {users: [{name: bob, key: xPLAIN}, {path: /a, key: xPLAIN}], auth: {name: a, key: xPLAIN}}`, `"bob"`,
		},
		{"tokens in a status", `status: {tokens: [xPLAIN]}`, `"tokens"`},
		{"a recorded command", `annotations: {kubernetes.io/change-cause: kubectl set env deploy/web A=xPLAIN}`, `change-cause`},
		{"a Pod's refused change", `message: "pod updates may not change fields other than image\n- Args: xPLAIN"`, `other than image`},

		{"a field named for a credential", `spec: {adminPassword: "PLAIN", user: root}`, `"user":"root"`},
		{"a credential whose name says existing", `spec: {existingPassword: "PLAIN", existingClientSecret: "PLAIN"}`, `existingPassword`},
		{"a numeric password", `spec: {password: PLAIN}`, `"password"`},
		{"a named parameter", `parameters: [{name: db.password, value: "PLAIN"}]`, `db.password`},
		{"a probe's header", `httpHeaders: [{name: Authorization, value: "PLAIN"}]`, `Authorization`},
		{"a flag with =", `args: [--api-key=PLAIN, --v=2]`, `--v=2`},
		{"a flag and its argument", `options: [--token, "PLAIN", serve]`, `"serve"`},
		{"a URL's user info", `url: "postgres://app:PLAIN@db:5432/shop"`, `@db:5432/shop`},
		{"a URL's password with an @", `url: "postgres://app:a@PLAIN@db/shop"`, `@db/shop`},
		{"a URL's query", `url: "https://example.com/hook?token=PLAIN&retry=1"`, `retry=1`},
		{"a bearer token in an Event", `{kind: Event, message: "sent Bearer PLAIN and was refused"}`, `was refused`},
		{"a JWT", `note: "got eyJhbGciOiJub25lIn0.PLAIN.c2ln back"`, ` back`},
		{"a private key", `data: {pem: "-----BEGIN EC PRIVATE KEY-----\nPLAIN"}`, `"pem"`},
		{"a Helm release", `data: {release: H4sIPLAIN}`, `"release"`},
		{"a kubeconfig", `message: "user:\n  client-key-data: BASE64\n  token: PLAIN\nserver: hub"`, `server: hub`},
		{"a YAML block", `message: "password: |\n  PLAIN\n"`, `password: `},
		{"JSON", `message: '{"password":"PLAIN","port":1}'`, `port`},
		{"JSON with spaces", `message: '{"password" : "PLAIN", "port" : 1}'`, `port`},
		{"a quoted key", `message: "'password': 'PLAIN'\nport: 1"`, `port`},
		{"properties", `message: "db.password = PLAIN\nport = 1"`, `port = 1`},
		{"properties with one space", `message: "db.password= PLAIN\nport=1"`, `port=1`},
		{"text under a key called labels", `data: {labels: "password=PLAIN"}`, `"labels"`},
	} {
		t.Run(c.name, func(t *testing.T) {
			text := treetest.JSON(t, redacted(t, plant(c.object, planted)))
			assert.NotContains(t, text, planted)
			assert.NotContains(t, text, encoded(planted))
			assert.Contains(t, text, c.stays)
			assert.Equal(t, text, treetest.JSON(t, redacted(t, plant(c.object, planted))), "the same value shows no change")
			assert.NotEqual(t, text, treetest.JSON(t, redacted(t, plant(c.object, "519042877130"))), "a new value shows")
		})
	}
}

func TestWhatIsNoSecretStays(t *testing.T) {
	for name, object := range map[string]string{
		"a Pod's references": `
spec:
  automountServiceAccountToken: true
  imagePullSecrets: [{name: pull}]
  tolerations: [{key: dedicated, value: batch}]
  volumes:
  - secret: {secretName: db-password, items: [{key: password, path: password}]}
  - projected: {sources: [{serviceAccountToken: {path: token, expirationSeconds: 3607}}]}
  containers:
  - options: [--token-file=/var/run/token, --password-file, /etc/password, --use-token, --v=2]
    envFrom: [{secretRef: {name: db-password}}]
    env: [{name: PASSWORD, valueFrom: {secretKeyRef: {name: db-password, key: password}}}, {name: EMPTY, value: ""}]`,
		"an image's digest":       `imageID: "docker-pullable://nginx@sha256:0a1b2c3d"`,
		"a reference to a Secret": `ownerReferences: [{kind: Secret, name: bootstrap-token, uid: u}]`,
		"labels and selectors":    `{metadata: {labels: {token: abc, env: prod}}, selector: {matchLabels: {token: abc}}}`,
		"an Event about a token":  `message: 'MountVolume.SetUp failed: failed to fetch token: secret "db-password" not found'`,
		"a certificate":           `caBundle: ` + encoded("-----BEGIN CERTIFICATE-----\nMIIB"),
		"managedFields":           `metadata: {uid: u, managedFields: [{fieldsV1: {"f:data": {"f:password": {}}}}]}`,
		"a CRD's schema":          `schema: {openAPIV3Schema: {properties: {env: {type: array, description: "Set token=x to sign in"}}}}`,
	} {
		t.Run(name, func(t *testing.T) { assert.Equal(t, treetest.Parse(t, object), redacted(t, object)) })
	}
}

func TestASecretKeepsTheAnnotationsThatNameItsOwner(t *testing.T) {
	secret := redacted(t, `{kind: Secret, data: {namespace: `+encoded("default")+`}, metadata: {annotations: {
		kubernetes.io/service-account.name: default, meta.helm.sh/release-namespace: default}}}`)
	assert.NotContains(t, treetest.JSON(t, secret["metadata"]), Prefix)
}

func TestAnArgoClusterSecretKeepsItsNameAndServer(t *testing.T) {
	data := func(secretType, server string) tree.Map {
		return tree.Get[tree.Map](redacted(t, `{kind: Secret, metadata: {labels: {argocd.argoproj.io/secret-type: `+secretType+`}},
			data: {name: `+encoded("edge-1")+`, server: `+encoded(server)+`, config: `+encoded(planted)+`}}`), "data")
	}
	cluster := data("cluster", "https://admin:"+planted+"@edge.example.com:6443")
	assert.Equal(t, encoded("edge-1"), cluster["name"])
	assert.Equal(t, encoded("https://edge.example.com:6443"), cluster["server"])
	assert.Contains(t, cluster["config"], Prefix)

	assert.Contains(t, data("cluster", "admin:"+planted+"@edge")["server"], Prefix, "what is no URL cannot be cleaned")
	for key, value := range data("repository", "https://git.example.com") {
		assert.Contains(t, value, Prefix, key)
	}
}

func TestHashesDependOnTheKeyAndTheCluster(t *testing.T) {
	hash := New(testKey, "east").hash(planted)
	assert.Regexp(t, `^redacted:[0-9a-f]{16}$`, hash)
	assert.NotEqual(t, hash, New(testKey, "west").hash(planted))
	assert.NotEqual(t, hash, New([]byte("fedcba9876543210"), "east").hash(planted))
}

func TestEveryCredentialSuffixIsKnownInAnySpelling(t *testing.T) {
	keys := []string{"client-key-data", "clientKeyData"}
	for _, suffix := range credentialSuffixes {
		keys = append(keys, suffix, "DB_"+strings.ToUpper(suffix), "db."+suffix+"_")
	}
	for _, key := range keys {
		assert.Equal(t, oneCredential, credentialName(key), key)
	}
}
