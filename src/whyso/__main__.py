from whyso.main import run

run()
