package install

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"encoding/xml"
	"fmt"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fleetline/fleetline/schema/store/storetest"
	"github.com/fleetline/fleetline/tests/support/binary"
)

type composeService struct {
	Image, User         string
	Entrypoint, Command []string
	Volumes             []struct{ Type, Source, Target string }
	Secrets             []struct{ Source string }
	Healthcheck         struct{ Test []string }
	NetworkMode         string `json:"network_mode"`
	Ports               []struct {
		HostIP    string `json:"host_ip"`
		Target    int
		Published string
	}
}

func composed(t *testing.T) map[string]composeService {
	read(t, root+"docker-compose.yml")
	return convert[struct{ Services map[string]composeService }](t,
		json.RawMessage(output(t, "docker-compose", "--file", root+"docker-compose.yml", "config", "--format", "json"))).Services
}

func TestComposeIsPinnedClosedAndNotRoot(t *testing.T) {
	dockerfile := read(t, root+"Dockerfile")
	for name, service := range composed(t) {
		assert.Regexp(t, `^localhost/|:\d+\.\d+\.\d+`, service.Image)
		assert.Regexp(t, `^[1-9]\d+:`, service.User, name)
		assert.Equal(t, name == "init", service.Healthcheck.Test == nil, name)
		for _, port := range service.Ports {
			assert.Equal(t, "127.0.0.1", port.HostIP, name)
		}
		for _, volume := range service.Volumes {
			if volume.Type == "volume" && strings.HasPrefix(service.Image, "localhost/") {
				assert.Contains(t, dockerfile, "/mounts"+volume.Target, "the volume would belong to root")
			}
		}
	}
}

// clickHouse is the embedded engine behind the passwords that init.sh gave the server. It returns who has signed in.
func (s *stage) clickHouse(usersFile string) *sync.Map {
	var config struct {
		Users struct {
			All []struct {
				XMLName xml.Name
				Digest  string `xml:"password_sha256_hex"`
			} `xml:",any"`
		} `xml:"users"`
	}
	require.NoError(s.t, xml.Unmarshal([]byte(read(s.t, usersFile)), &config))
	listener, err := net.Listen("tcp", s.address("clickhouse:8123"))
	require.NoError(s.t, err)
	s.t.Cleanup(func() { _ = listener.Close() })
	engine, seen := storetest.Engine(s.t), new(sync.Map)
	go func() {
		_ = http.Serve(listener, http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
			name, password, _ := request.BasicAuth()
			for _, user := range config.Users.All {
				if user.XMLName.Local == name && user.Digest == fmt.Sprintf("%x", sha256.Sum256([]byte(password))) {
					seen.Store(name, true)
					engine.ServeHTTP(w, request)
					return
				}
			}
			http.Error(w, "wrong password", http.StatusForbidden)
		}))
	}()
	return seen
}

func TestComposesServicesRunWithItsArguments(t *testing.T) {
	t.Parallel()
	s, services, volumes, plane := newStage(t), composed(t), t.TempDir(), hub(t)
	for name, service := range services {
		for _, port := range service.Ports {
			// The shipper is on the host's network.
			s.addresses["shipper:"+port.Published] = s.address(fmt.Sprint(name, ":", port.Target))
		}
	}
	create := func(name string) *container {
		service := services[name]
		c := &container{
			host: name, program: s.program(service.Image), args: service.Command, root: t.TempDir(),
			env: []string{"PATH=" + filepath.Dir(binary.Path(t)) + ":" + os.Getenv("PATH")},
		}
		for _, volume := range service.Volumes {
			source := cmp.Or(map[string]string{"bind": t.TempDir()}[volume.Type], filepath.Join(volumes, volume.Source))
			require.NoError(t, os.MkdirAll(source, 0o700))
			s.mount(c, volume.Target, source)
		}
		for _, secret := range service.Secrets {
			s.mount(c, "/run/secrets/"+secret.Source, plane.Kubeconfig)
		}
		for _, volume := range service.Volumes {
			files, _ := filepath.Glob(filepath.Join(volume.Source, "*"))
			for _, file := range files {
				write(t, filepath.Join(c.root, volume.Target, filepath.Base(file)), s.rewrite(c, read(t, file)))
			}
		}
		if service.Entrypoint != nil {
			c.program, c.args = service.Entrypoint[0], append(service.Entrypoint[1:], c.args...)
		} else {
			c.probes = service.Healthcheck.Test[len(service.Healthcheck.Test)-1:]
		}
		return c
	}
	initialise := func() string {
		first := create("init")
		s.launch(first)
		require.Zero(t, first.Wait().Status, first.Stderr())
		return read(t, volumes+"/tokens/admin") + read(t, volumes+"/credential/local.creds") + read(t,
			volumes+"/clickhouse-users/fleetline.xml")
	}
	assert.Equal(t, initialise(), initialise(), "a second start changes nothing")
	assert.Regexp(t, `^[0-9a-f]{48}$`, read(t, volumes+"/passwords/fleetline"))

	signedIn := s.clickHouse(volumes + "/clickhouse-users/fleetline.xml")
	var running []string
	for _, name := range []string{"nats", "registrar", "sink", "serve", "shipper"} {
		s.containers[name], running = create(name), append(running, name)
		s.awaitReady(running...)
		if check := services[name].Healthcheck.Test; name != "nats" {
			result := binary.Command{Program: s.program(check[1])}.Run(t, check[2], s.rewrite(s.containers[name], check[3]))
			assert.Zero(t, result.Status, result.Stderr)
		}
	}
	assert.Len(t, services, len(running)+len([]string{"init", "clickhouse"}))

	plane.As(t, "admin").Apply(configMap("under-compose"))
	ask := []string{"sql", "--server", s.address("serve:7470"), recorded("local", "ConfigMap", "default")}
	s.shows("under-compose", append(ask, "--token-file", volumes+"/tokens/admin")...)
	assert.Contains(t, binary.Run(t, ask...).Stderr, "sign in with a token")
	_, reader := signedIn.Load("fleetline_reader")
	assert.True(t, reader)
}
