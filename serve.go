package ratstack

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"strconv"
	"time"

	"github.com/spf13/cobra"
)

// drainTime is how long calls in flight get to finish when the server stops.
const drainTime = 20 * time.Second

func (in *Instance) serveCommand() *cobra.Command {
	var g guard
	var host string
	port := decimalPort(3000)
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Serve the app over HTTP",
		Long: "Serve the app over HTTP.\n\nOn loopback, with no --allow-host, a direct request is the local user's.\n" +
			"Any other caller is anonymous, and has only the public capabilities.",
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			listener, err := net.Listen("tcp", net.JoinHostPort(host, port.String()))
			if err != nil {
				return fmt.Errorf("%w; choose another --host or --port", err)
			}
			g.listenHost, g.loopback = host, listener.Addr().(*net.TCPAddr).IP.IsLoopback()
			fmt.Fprintf(cmd.ErrOrStderr(), "%s is serving at http://%s\n", in.app.Name, listener.Addr())
			if !g.trustsDirectRequests() {
				fmt.Fprintln(cmd.ErrOrStderr(), "Others can reach it, so an anonymous caller has only the public capabilities.")
			}
			return in.Serve(cmd.Context(), in.Surfaces(), func(ctx context.Context) error {
				return in.serveHTTP(ctx, listener, &g)
			})
		},
	}
	cmd.Flags().StringVar(&host, "host", "127.0.0.1", "the `address` to listen on")
	cmd.Flags().Var(&port, "port", "the port to listen on, or 0 for any free one")
	cmd.Flags().StringArrayVar(&g.hosts, allowHostFlag, nil, "also answer to this host `name`; repeat for more")
	cmd.Flags().StringArrayVar(&g.origins, allowOriginFlag, nil, "let pages from this `origin` call the app; repeat for more")
	return cmd
}

func (in *Instance) serveHTTP(ctx context.Context, listener net.Listener, g *guard) error {
	server := &http.Server{
		Handler:           in.Handler(),
		ReadHeaderTimeout: 10 * time.Second,
		ReadTimeout:       time.Minute,
		IdleTimeout:       2 * time.Minute,
		ErrorLog:          slog.NewLogLogger(in.registry.Logger().Handler(), slog.LevelWarn),
	}
	g.protect(server)
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	draining, cancel := context.WithTimeout(context.WithoutCancel(ctx), drainTime)
	defer cancel()
	if err := server.Shutdown(draining); err != nil {
		return errors.Join(fmt.Errorf("calls were still running after %v", drainTime), server.Close())
	}
	return nil
}

// A decimalPort is a flag's value. Those of pflag would read 010 as 8.
type decimalPort uint16

func (p *decimalPort) String() string { return strconv.Itoa(int(*p)) }
func (p *decimalPort) Type() string   { return "number" }

func (p *decimalPort) Set(text string) error {
	port, err := strconv.ParseUint(text, 10, 16)
	if err != nil {
		return errors.New("it must be a number from 0 to 65535")
	}
	*p = decimalPort(port)
	return nil
}
