#pragma once

#include <netinet/in.h>

#include <deque>
#include <memory>

#include "sim/runtime/traced/open_file.hpp"

// A program's IPv4 sockets. Every host has the one address 127.0.0.1.
namespace tarry::sim::traced {

class Program;

class InternetSocket : public OpenFile {
 public:
  explicit InternetSocket(Program& program) : program_{&program} {}

  virtual long bind(Port port);
  /// A TCP socket returns EINPROGRESS until its connection is made.
  virtual long connect(const sockaddr_in& address) = 0;

  [[nodiscard]] sockaddr_in local_address() const;
  /// Its port is zero if there is no peer.
  [[nodiscard]] const sockaddr_in& peer_address() const { return peer_; }

 protected:
  /// Notes the peer's address for the report.
  long refuse_peer();

  Program* program_;
  Port port_{};
  sockaddr_in peer_{};
};

class TcpSocket final : public InternetSocket {
 public:
  /// `accepted` is the server's end of a connection, or null for a new socket.
  explicit TcpSocket(Program& program, Socket* accepted = nullptr);
  TcpSocket(const TcpSocket&) = delete;
  TcpSocket& operator=(const TcpSocket&) = delete;
  ~TcpSocket() override;

  long bind(Port port) override;
  long connect(const sockaddr_in& address) override;
  /// Only the program itself can connect to the socket.
  void listen();
  [[nodiscard]] bool is_listening() const { return is_listening_; }
  /// Null if no connection waits.
  std::shared_ptr<TcpSocket> accept();
  void shut_down(int how);
  [[nodiscard]] int error() const { return socket_->error(); }

  int readiness() override;
  long read(std::string& bytes, std::size_t most, bool peek) override;
  long write(std::string_view bytes) override;
  std::uint64_t version() override;
  void watch() override { socket_->watch(); }

 private:
  Socket* socket_;
  bool is_listening_ = false;
  bool has_written_ = false;
  bool has_stopped_writing_ = false;
  std::uint64_t taken_ = 0;           ///< The bytes read, or the connections accepted.
  std::uint64_t refused_writes_ = 0;  ///< After each, becoming writable is a new edge.
};

/// It reaches only the name server. Other datagrams are dropped.
class UdpSocket final : public InternetSocket {
 public:
  using InternetSocket::InternetSocket;

  long connect(const sockaddr_in& address) override;
  int readiness() override { return POLLOUT | (answers_.empty() ? 0 : POLLIN); }
  long read(std::string& bytes, std::size_t most, bool peek) override;
  long write(std::string_view bytes) override;

 private:
  std::deque<std::string> answers_;
};

}  // namespace tarry::sim::traced
