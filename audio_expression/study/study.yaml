# A listening study. Edit this file, then run `audio-expression study` on its folder.
# Paths are relative to this file. In a `text`, an empty line begins a new paragraph.

# --- The design. It is fixed once the first participant has agreed to take part. ---

# The two learners compared: bayes, bayes-uninformed, ucb1-informed or ucb1-uninformed.
learners: [$learners]
ucb1_rule: paper  # or study: retire a state as the original study's code did
prior: ""         # a file from `audio-expression fit-prior`; empty for the shipped one
vocabulary: ""    # a vocabulary file; empty for the three states and 27 sounds
max_questions: 0  # the most that one learning run may ask; 0 for no cap

# After learning, people hear the second learner's sounds. With true, they hear both learners'.
test_both_learners: false
# A profile's name, or its exported file. Nobody teaches then: people hear its sounds and the
# starting sounds, shuffled together, after the text `before`.
listen_only: ""

# Each is heard before and after learning. Learning is with the first.
# A voice is jackal, spot or an audio file. A picture is jackal, spot, robot or an image file.
robots:
  - name: jackal
    voice: jackal
    picture: jackal
    picture_shows: A low robot on four wheels
  - name: spot
    voice: spot
    picture: spot
    picture_shows: A robot on four legs

# An item with `choices` takes one of them, and one without takes free text.
# A survey with no items is left out.
opening_survey:
  title: About you
  items:
    - id: age
      ask: How old are you?
      choices: [18 to 24, 25 to 34, 35 to 44, 45 to 54, 55 to 64, 65 or older, Prefer not to say]
    - id: music
      ask: How long do you spend playing or listening to music on a usual day?
      choices: [No time, Under an hour, 1 to 3 hours, Over 3 hours]
    - id: robots
      ask: How much experience do you have with robots?
      choices: [No experience, A little, Some, A lot]

closing_survey:
  title: How was it?
  items:
    - id: clearer
      ask: The robots were easier to understand at the end than at the start.
      choices: &agreement [Strongly disagree, Disagree, Neither, Agree, Strongly agree]
    - id: length
      ask: The two rounds of teaching took a reasonable time.
      choices: *agreement
    - id: pleasant
      ask: I could work beside a robot that makes these sounds.
      choices: *agreement
    - id: comments
      ask: Is there anything else that you would like to tell us? Please leave out names.
      optional: true

# --- The wording. It may be corrected at any time, even while the study is served. ---

# Replace this with the text that your ethics board approved.
consent:
  title: A study of robot sounds
  text: >
    You will hear short sounds that a robot might make, and say what you think each one means.
    There are no wrong answers. Headphones help; set them to a comfortable volume.

    We record your answers and two short surveys under a number, not under your name.

    Taking part is voluntary. You can stop at any time without giving a reason, and have your
    answers erased as you stop.
  agree: I agree to take part
  decline: No, thank you

declined:
  title: Thank you all the same
  text: Nothing was recorded.

before:
  title: Meet the robots
  text: >
    You will see a robot and hear it make a sound. Choose what you think it is telling you, and
    how sure you are. You can play each sound as often as you like.

first_run:
  title: Teach the robot
  text: >
    Now the robot tries out different sounds. Answer as before. The round ends by itself once the
    robot has found sounds that you understand.

second_run:
  title: Teach it once more
  text: >
    The robot starts afresh for a second round, which may be shorter or longer than the first.
    Take a break first, if you like.

after:
  title: Hear the robots again
  text: One last set of sounds. Answer as before.

thanks:
  title: Thank you
  text: That was everything, and your answers are saved. Please tell the researcher.

leaving:
  title: Leave the study?
  text: You may leave now, and you need not give a reason. You cannot come back to it later.
  stay: Go back
  keep: Leave, and keep my answers
  erase: Leave, and erase my answers

left:
  title: You have left the study
  text: Thank you for your time.

erased:
  title: Your answers are erased
  text: You have left the study. Thank you for your time.

# Every other word on the page.
labels:
$labels
