// A link carries no token, so the server has refused it. Ask again with the token that this origin keeps.
// A cookie would spare this step, but browsers send cookies to every port of a host.
{
  const request = new XMLHttpRequest();
  // Synchronous, so that the browser takes the page for the one that it was loading, and Back keeps its place.
  request.open("GET", location.href, false);
  request.setRequestHeader("X-Whyso-Token", localStorage.getItem("whyso-token") ?? "");
  request.send();
  if (request.status === 403) {
    addEventListener("DOMContentLoaded", () => (document.body.innerText = request.responseText));
  } else {
    document.write(request.responseText);
  }
}
