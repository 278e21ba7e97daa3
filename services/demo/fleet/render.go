package fleet

import (
	"bytes"
	_ "embed"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"strings"
	"text/template"

	"sigs.k8s.io/yaml"

	"github.com/fleetline/fleetline/ingest/object/tree"
)

//go:embed objects.tmpl
var objectsText string

var templates = template.Must(template.New("").Funcs(template.FuncMap{"json": func(value any) (string, error) {
	text, err := json.Marshal(value)
	return string(text), err
}}).Parse(objectsText))

var words = strings.Fields(
	`audit basket billing broker cache camera catalog checkout collector console coupon courier display dock edge feed
	fiscal freezer gateway health ingest inventory journal kiosk label ledger loyalty mailer meter monitor notify orders pantry payment
	planner portal pricing printer probe proxy queue radio receipt relay replica returns router scale scanner search sensor session shelf
	signage stock sync telemetry till tracker update vault voucher warehouse worker`)

// filling is what a template may use. Its methods give each object text of its own.
type filling struct {
	V tree.Map
	c *cluster
}

func render(c *cluster, name string, values tree.Map) (tree.Map, error) {
	var text bytes.Buffer
	err := templates.ExecuteTemplate(&text, name, filling{values, c})
	var object []byte
	if err == nil {
		object, err = yaml.YAMLToJSON(text.Bytes())
	}
	if err != nil {
		return tree.Map{"metadata": tree.Map{}}, fmt.Errorf("the template %s: %w", name, err)
	}
	return tree.Decode(object)
}

func (f filling) Site() string          { return f.c.site.name }
func (f filling) Now() string           { return f.c.stamp() }
func (f filling) UID() string           { return uuid(f.c.Rand) }
func (f filling) Hex(digits int) string { return randomText(f.c.Rand, "0123456789abcdef", digits) }
func (f filling) Suffix() string        { return suffix(f.c.Rand, 5) }
func (f filling) Word() string          { return words[f.c.IntN(len(words))] }
func (f filling) Number(below int) int  { return 1 + f.c.IntN(below) }
func (f filling) Some(most int) []int   { return f.c.Perm(f.Number(most)) }
func (f filling) IP() string {
	return fmt.Sprintf("10.%d.%d.%d", 128+f.c.IntN(4), f.c.IntN(256), 2+f.c.IntN(250))
}

func (f filling) Base64(bytes int) string {
	return base64.StdEncoding.EncodeToString([]byte(randomText(f.c.Rand, printable, bytes)))
}

const printable = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"

func randomText(random *rand.Rand, alphabet string, length int) string {
	text := make([]byte, length)
	for i := range text {
		text[i] = alphabet[random.IntN(len(alphabet))]
	}
	return string(text)
}

// suffix has the letters that Kubernetes makes names from.
func suffix(random *rand.Rand, length int) string {
	return randomText(random, "bcdfghjklmnpqrstvwxz2456789", length)
}

func uuid(random *rand.Rand) string {
	text := randomText(random, "0123456789abcdef", 32)
	return strings.Join([]string{text[:8], text[8:12], text[12:16], text[16:20], text[20:]}, "-")
}
