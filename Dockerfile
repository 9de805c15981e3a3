ARG BUILDER_IMAGE=golang:1.26
ARG BASE_IMAGE=scratch

FROM --platform=$BUILDPLATFORM ${BUILDER_IMAGE} AS builder
ARG TARGETOS
ARG TARGETARCH
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG REVISION
RUN CGO_ENABLED=0 GOOS=$TARGETOS GOARCH=$TARGETARCH go build -buildvcs=false \
  -ldflags="-s -w -X github.com/zoperator/zoperator/internal/version.stampedRevision=$REVISION" -o /manager ./cmd/manager

FROM ${BASE_IMAGE}
COPY --from=builder /manager /manager
USER 65532:65532
ENTRYPOINT ["/manager"]
