from http.server import ThreadingHTTPServer


class LoopbackServer(ThreadingHTTPServer):
    def __exit__(self, *exception):
        self.shutdown()
        self.server_close()

    def handle_error(self, request, client_address):
        pass  # clients hang up, or are killed, on purpose
