const sceneText = document.getElementById("scene")?.textContent;
if (sceneText) document.title = JSON.parse(sceneText).title;
