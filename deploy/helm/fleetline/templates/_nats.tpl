{{- define "fleetline.natsConfig" -}}
server_name: $POD_NAME
listen: "0.0.0.0:4222"
http: "0.0.0.0:8222"
jetstream { store_dir: "/data" }

include ../authority/server/trust.conf
resolver { type: full, dir: "/data/accounts" }

# The timeouts allow for slow links, while a whole fleet is returning.
authorization { timeout: 10 }
tls { cert_file: "/authority/server/tls.crt", key_file: "/authority/server/tls.key", timeout: 10 }
websocket {
  listen: "0.0.0.0:8443"
  handshake_timeout: "10s"
  # No browser has business here.
  allowed_origins: ["https://none.invalid"]
  authorization { timeout: 10 }
  tls { cert_file: "/authority/server/tls.crt", key_file: "/authority/server/tls.key" }
}

cluster {
  name: fleetline
  listen: "0.0.0.0:6222"
  advertise: $PEER_ADDRESS
  # Clients come through a Service, and could not reach a Pod's own address.
  no_advertise: true
  # Only the authority's server certificate is also a client's.
  tls { cert_file: "/authority/server/tls.crt", key_file: "/authority/server/tls.key", ca_file: "/authority/server/ca.crt" }
  routes: [
    {{- range until (int .Values.nats.replicas) }}
    "nats://fleetline-nats-{{ . }}.fleetline-nats-peers:6222"
    {{- end }}
  ]
}
{{- end }}
