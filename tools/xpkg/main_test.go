package main

import (
	"os"
	"strings"
	"testing"
)

// The end-to-end suite runs this program's image. It has no Docker, so the
// Dockerfile is held to the same recipe here.
func TestTheDockerfileBuildsTheSameRuntime(t *testing.T) {
	text, err := os.ReadFile("../../Dockerfile")
	if err != nil {
		t.Fatal(err)
	}
	dockerfile := strings.Join(strings.Fields(strings.NewReplacer(`\`, "", `"`, "").Replace(string(text))), " ")

	env, args := buildCommand("$TARGETARCH", "$VERSION")
	build := strings.Join(env, " ") + " go " + strings.Join(args, " ") + " -o /" + binaryName + " ."
	runtime := "FROM scratch COPY --from=build /function /" + binaryName + " USER " + user + " EXPOSE " + port + " ENTRYPOINT [/" + binaryName + "]"
	if want := build + " " + runtime; !strings.HasSuffix(dockerfile, want) {
		t.Errorf("want a Dockerfile that ends in\n%s\ngot\n%s", want, dockerfile)
	}
}
