messages:
  - role: system
    content: You work at the parcel help desk.
  - role: user
    content: My parcel came broken.
add_generation_prompt: true
expect:
  ends_with: "<|turn|>assistant\n"
  contains: { text: "<|turn|>", times: 3 }
