"""Any ROS bag as one stream of messages: ROS 1, or rosbag2 on MCAP or SQLite.

mcap, rosbags and sqlite3 parse the files. This package adds what they leave out: a bag with
no metadata.yaml, a file that was cut short, and memory that does not grow with the bag.
"""

from nonverbal_common.bags.bag import Bag, Message
from nonverbal_common.bags.splits import is_bag

__all__ = ["Bag", "Message", "is_bag"]
