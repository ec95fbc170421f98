"""Any ROS bag as one stream of messages: ROS 1, or rosbag2 on MCAP or SQLite.

rosbags decodes the messages. The files are walked here, because rosbags refuses one that was cut
short, keeps a ROS 1 bag's whole index in memory, and spends microseconds on each message.
"""

from nonverbal_common.bags.bag import Bag, Message
from nonverbal_common.bags.splits import is_bag

__all__ = ["Bag", "Message", "is_bag"]
