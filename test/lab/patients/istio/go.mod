// A stand-in with Istio's import paths and type names, which are how its factory and its wait are recognised.
// The real module would add hundreds of dependencies to the lab.
module istio.io/istio

go 1.18
