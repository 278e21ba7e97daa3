# Two images, for linux/amd64 and linux/arm64: the targets shipper and server. Nothing runs under emulation.

FROM --platform=$BUILDPLATFORM node:22.20.0-bookworm-slim AS web
WORKDIR /src/web
COPY web/package.json web/package-lock.json ./
RUN npm ci --ignore-scripts --no-audit --no-fund
COPY services/server/api/openapi.json ../services/server/api/
COPY web ./
RUN npm run --silent build

FROM --platform=$BUILDPLATFORM node:22.20.0-bookworm-slim AS engine
ARG TARGETARCH
WORKDIR /src
COPY scripts scripts
COPY schema/store/engine/library.go schema/store/engine/
RUN mkdir /out && library=$(scripts/fetch-engine "Linux-$TARGETARCH") && install -m 644 "$library" /out/

FROM --platform=$BUILDPLATFORM golang:1.26.8-bookworm AS source
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG TARGETARCH
ARG VERSION
ENV CGO_ENABLED=0 GOOS=linux GOARCH=$TARGETARCH
ENV LDFLAGS="-s -w -X github.com/fleetline/fleetline/services/internal/command.stamped=$VERSION"

FROM source AS build-shipper
RUN go build -trimpath -ldflags="$LDFLAGS" -o /out/ ./services/cmd/fleetline-shipper
# A new volume takes its owner from the folder that it is mounted on.
RUN mkdir -p /mounts/data /mounts/credential

FROM source AS build-server
COPY --from=web /src/web/dist web/dist
RUN go build -trimpath -ldflags="$LDFLAGS" -o /out/ ./services/cmd/fleetline
RUN mkdir -p /mounts/data /mounts/credential /mounts/authority/server /mounts/authority/service /mounts/passwords /mounts/tokens /mounts/clickhouse-users

FROM scratch AS shipper
COPY --from=source /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build-shipper --chown=65532:65532 /mounts/ /
COPY --from=build-shipper /out/fleetline-shipper /
USER 65532:65532
ENV FLEETLINE_DATA=/data
ENTRYPOINT ["/fleetline-shipper"]

FROM debian:13.1-slim AS server
COPY --from=source /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build-server --chown=65532:65532 /mounts/ /
COPY --from=engine /out/libchdb.so /usr/local/bin/
COPY --from=build-server /out/fleetline /usr/local/bin/
USER 65532:65532
ENV FLEETLINE_DATA=/data
ENTRYPOINT ["/usr/local/bin/fleetline"]
