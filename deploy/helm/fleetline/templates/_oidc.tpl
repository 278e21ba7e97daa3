{{/* The sidecar that signs readers in. */}}
{{- define "fleetline.oidc" -}}
{{- $oidc := .Values.signIn.oidc -}}
{{- if not (or $oidc.emailDomains $oidc.groups) }}
{{- fail "say who may read with signIn.oidc.emailDomains or signIn.oidc.groups" }}
{{- end -}}
- name: oidc
  image: {{ required "signIn.oidc.image must name an image of oauth2-proxy" $oidc.image | quote }}
  args:
    - --provider=oidc
    - {{ print "--oidc-issuer-url=" (required "signIn.oidc.issuerURL is missing" $oidc.issuerURL) | quote }}
    - {{ print "--client-id=" (required "signIn.oidc.clientID is missing" $oidc.clientID) | quote }}
    - --client-secret-file=/oidc/client-secret
    - --cookie-secret-file=/oidc/cookie-secret
    - --redirect-url=https://{{ required "signIn.oidc needs web.host" .Values.web.host }}/oauth2/callback
    {{- range $oidc.emailDomains | default (list "*") }}
    - {{ print "--email-domain=" . | quote }}
    {{- end }}
    {{- range $oidc.groups }}
    - {{ print "--allowed-group=" . | quote }}
    {{- end }}
    - --code-challenge-method=S256
    - --insecure-oidc-skip-nonce=false
    - --cookie-samesite=lax
    - --cookie-expire=12h
    - --skip-provider-button
    # The server ends TLS for it, since it would not read a renewed certificate.
    - --http-address=127.0.0.1:4181
    # Only a request on this socket may name a user. No other container has its volume.
    - --upstream=unix:///proxy/api.sock
    # A kubelet cannot probe the loopback.
    - --metrics-address=:4182
    - --upstream-timeout=2m
    # Its log of requests would hold the codes of sign-ins.
    - --request-logging=false
    {{- range $oidc.extraArgs }}
    - {{ quote . }}
    {{- end }}
  ports: [{name: oidc-metrics, containerPort: 4182}]
  livenessProbe: {httpGet: {path: /metrics, port: oidc-metrics}, timeoutSeconds: 5, failureThreshold: 6}
  readinessProbe: {httpGet: {path: /metrics, port: oidc-metrics}, timeoutSeconds: 5}
  {{- include "fleetline.confined" $oidc.resources | nindent 2 }}
  volumeMounts:
    - {name: oidc, mountPath: /oidc, readOnly: true}
    - {name: proxy, mountPath: /proxy}
{{- end }}
