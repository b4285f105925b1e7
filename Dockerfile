# The function's runtime image, for `crossplane xpkg build --embed-runtime-image`.
# `go run ./tools/xpkg` builds the same runtime, and the package, without Docker.
FROM --platform=$BUILDPLATFORM golang:1.26.8 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG TARGETARCH
ARG VERSION
RUN --mount=type=cache,target=/root/.cache/go-build \
    CGO_ENABLED=0 GOOS=linux GOARCH=$TARGETARCH go build -trimpath -buildvcs=false \
    -ldflags="-s -w -X github.com/function-patchwork/function-patchwork/internal/version.release=$VERSION" \
    -o /function .

FROM scratch
COPY --from=build /function /function
USER 65532:65532
EXPOSE 9443/tcp
ENTRYPOINT ["/function"]
