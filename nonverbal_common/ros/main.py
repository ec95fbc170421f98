"""Every node's main: start, spin, and clean up while the context is still open."""

import gc
import importlib
import signal
import sys
import threading
import traceback
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from nonverbal_common.ros.node import SuiteNode

STOP_SIGNALS = {signal.SIGINT, signal.SIGTERM, signal.SIGQUIT}
if signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:  # as it is under nohup
    STOP_SIGNALS.add(signal.SIGHUP)


def run_node(module: str, class_name: str) -> None:
    """Run a `SuiteNode` until a signal ends it."""
    # Blocked before the slow imports, so that a signal at any moment waits to be handled in order.
    signal.pthread_sigmask(signal.SIG_BLOCK, STOP_SIGNALS)
    import rclpy
    from rclpy.signals import SignalHandlerOptions

    from nonverbal_common.errors import NonverbalError

    try:
        rclpy.init(signal_handler_options=SignalHandlerOptions.NO)
    except RuntimeError as error:
        sys.exit(f"error: {error}")
    try:
        node = getattr(importlib.import_module(module), class_name)()
        try:
            _spin_until_stopped(node)
        finally:
            node.close()
            node.destroy_node()
    except NonverbalError as error:
        sys.exit(f"error: {error}")
    except ModuleNotFoundError as error:
        from nonverbal_common.cli import advice_on_missing

        sys.exit(f"error: {advice_on_missing(error)}")
    finally:
        rclpy.shutdown()


def _spin_until_stopped(node: "SuiteNode") -> None:
    from rclpy.executors import SingleThreadedExecutor

    executor = SingleThreadedExecutor()
    executor.add_node(node)

    def wait_for_signal() -> None:
        signal.sigwait(STOP_SIGNALS)
        node.stop()

    threading.Thread(target=wait_for_signal, daemon=True).start()
    for number in STOP_SIGNALS:  # a library may unblock them, as multiprocessing does
        signal.signal(number, lambda *_: node.stop())
    gc.freeze()  # or a collection would go through all that was imported, for tens of milliseconds
    while not node.stopped:
        try:
            executor.spin_once()
        except Exception:  # one bad message must not take the node down
            node.get_logger().error(traceback.format_exc(), throttle_duration_sec=5.0)
            node.on_error()
    for number in STOP_SIGNALS:  # a second signal must not cut the clean-up short
        signal.signal(number, signal.SIG_IGN)
