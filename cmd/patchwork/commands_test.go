package main

import (
	"context"
	"errors"
	"net"
	"os/exec"
	"strconv"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	"github.com/rogpeppe/go-internal/testscript"
	"google.golang.org/grpc"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
	"sigs.k8s.io/yaml"
)

// exits is the scenario command "exits CODE PROGRAM ARGS...": exec, for one exact exit code.
func exits(ts *testscript.TestScript, neg bool, args []string) {
	if neg || len(args) < 2 {
		ts.Fatalf("usage: exits CODE PROGRAM [ARGS...]")
	}
	code := 0
	err := ts.Exec(args[1], args[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		code, err = exit.ExitCode(), nil
	}
	ts.Check(err)
	if strconv.Itoa(code) != args[0] {
		ts.Fatalf("exit code is %d, want %s", code, args[0])
	}
}

// serve is the scenario command "serve VARIABLE FILE". It starts a function on
// a free loopback port, and puts its address in the variable. The function
// answers with the request's desired state and context, merged with the
// RunFunctionResponse that the file holds as YAML. With no file
// it is this function, but prints a million with an exponent.
func serve(ts *testscript.TestScript, neg bool, args []string) {
	if neg || len(args) == 0 || len(args) > 2 {
		ts.Fatalf("usage: serve VARIABLE [FILE]")
	}
	var fn fnv1.FunctionRunnerServiceServer = exponentFunction{}
	if len(args) == 2 {
		data, err := yaml.YAMLToJSON([]byte(ts.ReadFile(args[1])))
		ts.Check(err)
		response := &fnv1.RunFunctionResponse{}
		ts.Check(protojson.Unmarshal(data, response))
		fn = &cannedFunction{response: response}
	}

	listener, err := (&net.ListenConfig{}).Listen(context.Background(), "tcp", "127.0.0.1:0")
	ts.Check(err)
	server := grpc.NewServer()
	fnv1.RegisterFunctionRunnerServiceServer(server, fn)
	go server.Serve(listener) //nolint:errcheck // A call to it fails the scenario.
	ts.Defer(server.Stop)
	ts.Setenv(args[0], listener.Addr().String())
}

type cannedFunction struct {
	fnv1.UnimplementedFunctionRunnerServiceServer

	response *fnv1.RunFunctionResponse
}

func (f *cannedFunction) RunFunction(_ context.Context, req *fnv1.RunFunctionRequest) (*fnv1.RunFunctionResponse, error) {
	rsp := &fnv1.RunFunctionResponse{Desired: req.GetDesired(), Context: req.GetContext()}
	proto.Merge(rsp, f.response)
	return rsp, nil
}
