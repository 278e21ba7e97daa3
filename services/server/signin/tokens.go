package signin

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"time"

	"github.com/rs/zerolog"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// ShortestToken is too long to guess, if it is random.
const ShortestToken = 24

// What a header can carry as a bearer token.
var tokenText = regexp.MustCompile(`^[\w.~+/-]+=*$`)

// ReadToken reads a file that holds one token. It never quotes the file in an error.
func ReadToken(path string) (string, error) {
	text, err := os.ReadFile(path)
	if err == nil {
		text, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), text)
	}
	if err != nil {
		return "", err
	}
	token := strings.TrimSpace(string(text))
	if len(token) < ShortestToken || !tokenText.MatchString(token) {
		return "", fmt.Errorf("%s must hold one token of at least %d letters and digits; `openssl rand -hex 24` makes one",
			path, ShortestToken)
	}
	return token, nil
}

// Tokens is a folder with a file for each reader, named after them. A mounted Secret is such a folder.
type Tokens struct {
	dir string
	log zerolog.Logger

	mu   sync.Mutex
	read time.Time
	// names goes by digest, so that a look-up's time says nothing of a token.
	names map[[sha256.Size]byte]string
}

// OpenTokens fails if any file is wrong. Later, a wrong file only shuts its own reader out.
func OpenTokens(dir string, log zerolog.Logger) (*Tokens, error) {
	t := &Tokens{dir: dir, log: log.Sample(&zerolog.BurstSampler{Burst: 1, Period: time.Minute})}
	if err := t.load(); err != nil {
		return nil, fmt.Errorf("--tokens: %w", err)
	}
	if len(t.names) == 0 {
		log.Warn().Str("tokens", dir).Msg("there is no token yet; add a file for each reader")
	}
	return t, nil
}

func (t *Tokens) load() error {
	t.read, t.names = time.Now(), map[[sha256.Size]byte]string{}
	entries, problem := os.ReadDir(t.dir)
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), ".") {
			continue
		}
		token, err := ReadToken(filepath.Join(t.dir, entry.Name()))
		digest := sha256.Sum256([]byte(token))
		switch other, taken := t.names[digest]; {
		case err != nil:
			problem = err
		case taken:
			problem = fmt.Errorf("%s and %s hold the same token, so the log could not tell them apart", other, entry.Name())
		default:
			t.names[digest] = entry.Name()
		}
	}
	return problem
}

// owner is empty for an unknown token.
func (t *Tokens) owner(token string) string {
	t.mu.Lock()
	defer t.mu.Unlock()
	if time.Since(t.read) > time.Second {
		if err := t.load(); err != nil {
			t.log.Warn().Err(err).Msg("not every token can be used")
		}
	}
	return t.names[sha256.Sum256([]byte(token))]
}
