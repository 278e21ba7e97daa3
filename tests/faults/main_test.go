// Package faults breaks every part between an API server and the tables, and compares what is stored with what was written.
package faults

import (
	"log"
	"net"
	"net/http"
	"os"
	"strconv"
	"testing"

	"github.com/nats-io/nats-server/v2/server"

	"github.com/fleetline/fleetline/schema/store/engine"
)

// With this set, the test binary is one of the two servers, so that each is a process that can be killed.
const roleVariable = "FLEETLINE_TEST_ROLE"

const maxPayload = 64 << 10

func TestMain(m *testing.M) {
	switch os.Getenv(roleVariable) {
	case "nats":
		log.Fatal(serveNATS(os.Args[1], os.Args[2]))
	case "store":
		log.Fatal(serveStore(os.Args[1], os.Args[2]))
	}
	m.Run()
}

func serveNATS(dir, address string) error {
	host, port, _ := net.SplitHostPort(address)
	options := &server.Options{
		Host: host, JetStream: true, StoreDir: dir, JetStreamMaxStore: 1 << 30, JetStreamMaxMemory: 1 << 20, MaxPayload: maxPayload,
	}
	options.Port, _ = strconv.Atoi(port)
	s, err := server.NewServer(options)
	if err != nil {
		return err
	}
	s.ConfigureLogger()
	s.Start()
	s.WaitForShutdown()
	return server.ErrServerNotRunning
}

func serveStore(dir, address string) error {
	e, err := engine.Open(dir)
	if err != nil {
		return err
	}
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return err
	}
	log.Print("Server is ready")
	return http.Serve(listener, e)
}
