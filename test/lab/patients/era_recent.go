//go:build !oldest

package main

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	metricsserver "sigs.k8s.io/controller-runtime/pkg/metrics/server"
	"sigs.k8s.io/controller-runtime/pkg/webhook"
)

func newManager() (ctrl.Manager, error) {
	options := ctrl.Options{
		Metrics:                metricsserver.Options{BindAddress: onLoopback(*metricsAddress)},
		HealthProbeBindAddress: onLoopback(*probeAddress),
		PprofBindAddress:       onLoopback(*pprofAddress),
		WebhookServer:          webhook.NewServer(webhook.Options{Host: webhookHost, CertDir: webhookCertDir}),
	}
	if watched := watchedNamespace(); watched != "" {
		options.Cache.DefaultNamespaces = map[string]cache.Config{watched: {}}
	}
	if *selector != "" {
		selected, err := labels.Parse(*selector)
		must(err)
		// controller-runtime 0.17.2 ignores ByObject's own Label where there are default namespaces.
		scope := map[string]cache.Config{watchedNamespace(): {LabelSelector: selected}}
		options.Cache.ByObject = map[client.Object]cache.ByObject{&corev1.ConfigMap{}: {Namespaces: scope}}
	}
	if *leaderElect {
		options.LeaderElection, options.LeaderElectionID = true, leaseName
		options.LeaderElectionResourceLockInterface = newLease(leaseName)
	}
	return ctrl.NewManager(ctrl.GetConfigOrDie(), options)
}

func startManager(ctx context.Context, manager ctrl.Manager) error { return manager.Start(ctx) }

func mapServices(o operator) {
	toOrders := func(_ context.Context, service client.Object) []ctrl.Request { return ordersOfService(service) }
	o.builder.Watches(&corev1.Service{}, handler.EnqueueRequestsFromMapFunc(toOrders))
}
