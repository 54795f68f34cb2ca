package main

import (
	"context"
	"net"
	"net/http"
	"os"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/leaderelection"
	"k8s.io/klog/v2"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/metrics"
)

// The faults in this file stop a program before it starts any informer.

const (
	webhookHost    = "127.0.0.1"
	webhookCertDir = "/run/orders/k8s-webhook-server/serving-certs"
	driverSocket   = "/run/orders/csi.sock"
)

func needInClusterConfig(context.Context) {
	// The machine that runs the lab may be a pod itself.
	must(os.Unsetenv("KUBERNETES_SERVICE_HOST"))
	_, err := rest.InClusterConfig()
	klog.Exitf("Cannot build a client: %v", err)
}

func addNamesake(o operator) {
	namesake := ctrl.NewControllerManagedBy(o.manager).Named("order").For(&corev1.Service{})
	exitOn(namesake.Complete(o.reconciler), "unable to create controller")
}

func countOrders(operator) {
	metrics.Registry.MustRegister(prometheus.NewCounter(prometheus.CounterOpts{Name: "orders_total", Help: "Orders."}))
}

func serveWebhook(o operator) {
	o.manager.GetWebhookServer().Register("/validate-order", http.NotFoundHandler())
}

func withMetricsPortTaken(run func(context.Context)) func(context.Context) {
	return func(ctx context.Context) {
		serve(*metricsAddress, http.NotFoundHandler())
		run(ctx)
	}
}

func electWithShortLease(ctx context.Context) {
	leaderelection.RunOrDie(ctx, leaderelection.LeaderElectionConfig{
		Lock:          newLease(leaseName),
		LeaseDuration: 10 * time.Second,
		RenewDeadline: 15 * time.Second,
		RetryPeriod:   2 * time.Second,
	})
}

// awaitDriver waits as a CSI sidecar does, in the words of csi-lib-utils, though more often than every ten seconds.
func awaitDriver(a agent) {
	for {
		if connection, err := net.Dial("unix", driverSocket); err == nil {
			must(connection.Close())
			runFactory(a)
			return
		}
		select {
		case <-a.stop:
			return
		case <-time.After(2 * time.Second):
			klog.InfoS("Still connecting", "address", "unix://"+driverSocket)
		}
	}
}
